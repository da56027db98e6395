"""Audits an assignment's suites with its own right and wrong answers."""
