"""The trusted side of a guest: what it may ask for, be shown and change."""
