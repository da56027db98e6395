"""Rosters and grade sheets: CSV, xlsx, and each platform's own."""
