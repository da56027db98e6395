"""Finds what a student's code asks of Python and its libraries that some installation lacks."""
