"""A course's folder and settings: manifests, policy, environment and privacy."""
