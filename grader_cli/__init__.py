"""The `grader` command: parse, call one function, print."""
