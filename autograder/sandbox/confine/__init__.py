"""The walls round a guest: Landlock, seccomp and resource limits."""
