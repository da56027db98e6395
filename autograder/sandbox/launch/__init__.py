"""Starts guests, times them and ends them."""
