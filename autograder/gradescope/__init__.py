"""Packs an assignment as a Gradescope autograder, and runs it there."""
