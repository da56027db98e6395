"""Reads and fills in spreadsheets of students."""
