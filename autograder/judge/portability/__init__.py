"""Finds what a work asks of Python and its libraries that an installation lacks."""
