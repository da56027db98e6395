"""Runs student code in a confined process, and carries calls to and from it."""
