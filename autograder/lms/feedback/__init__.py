"""Packs feedback in the form in which each platform takes it back."""
