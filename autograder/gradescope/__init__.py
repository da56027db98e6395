"""What runs inside a Gradescope autograder."""
