"""The folders and notebooks that nbgrader's formgrader shows."""
