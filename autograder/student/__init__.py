"""What a student runs: `check.py`, `check()` and plain `pytest`. It needs only numpy and pytest."""
