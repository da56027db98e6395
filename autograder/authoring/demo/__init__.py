"""A generated class, graded for real."""
