"""What a student runs: `check.py`, plain `pytest`, and `check()` in a notebook."""
