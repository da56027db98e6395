"""Runs pytest, unittest and doctest suites that were written with no thought of gradekit."""
