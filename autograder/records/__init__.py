"""What a course stores about its students, and the Grade that follows from it."""
