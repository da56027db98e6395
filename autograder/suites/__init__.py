"""Collects checks and runs them against a guest. Each suite format belongs here."""
