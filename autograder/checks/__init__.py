"""What test authors use, and what runs their checks."""
