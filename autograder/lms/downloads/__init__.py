"""Reads a platform's download as one Submission after another."""
