"""Says why an exercise failed, from the public checks alone. Nothing here changes a score."""
