"""Judges work by the tests in an imported nbgrader or Otter notebook."""
