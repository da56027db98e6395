"""Judges one submission, or a class."""
