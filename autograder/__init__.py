"""The engine behind `grader`."""

__version__ = "0.2.0"
