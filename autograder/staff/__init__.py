"""Every act of course staff: collecting, grading, deciding, publishing and status."""
