"""What an instructor does: start, build, verify and release an assignment."""
