"""Judges work by the tests of an imported assignment, in their own format."""
