"""How values, objects and calls cross between a guest and the process that holds the tests."""
