"""What a course stores: submissions, attempts, marks and who its students are."""
