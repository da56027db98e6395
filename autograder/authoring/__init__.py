"""Builds, audits and releases assignments."""
