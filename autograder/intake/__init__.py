"""From whatever was handed in to one student's source text."""
