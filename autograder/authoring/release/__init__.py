"""Packs an assignment for students or for Gradescope, and checks that nothing leaks."""
