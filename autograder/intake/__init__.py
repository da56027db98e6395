"""Finds the Work in one Submission, whichever platform it came from."""
