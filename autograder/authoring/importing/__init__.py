"""Brings in assignments that were written for another tool, and keeps them up to date."""
