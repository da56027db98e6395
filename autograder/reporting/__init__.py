"""Pages and sheets made from the records."""
