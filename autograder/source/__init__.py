"""Reads and edits Python text, and never runs it."""
