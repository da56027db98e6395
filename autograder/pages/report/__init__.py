"""The class report: score counts, common mistakes and similar code."""
