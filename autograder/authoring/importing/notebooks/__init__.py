"""Imports nbgrader source folders and Otter master notebooks."""
