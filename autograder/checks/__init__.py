"""What instructors import in their checks, and nothing else: `expect` and `catalogue`."""
