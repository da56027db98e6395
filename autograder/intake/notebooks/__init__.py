"""Reads the notebooks of an imported assignment, by comparing them with its release."""
