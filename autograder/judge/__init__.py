"""Turns one Work into one Judgement. It knows nothing of courses or records."""
