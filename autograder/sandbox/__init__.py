"""Runs student code in another process and carries plain data to and from it."""
