"""Lists small edits to one of a student's functions, each of which would undo a likely slip."""
