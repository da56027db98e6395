"""nbgrader's `gradebook.db`, which mirrors the records and takes formgrader's edits."""
