"""Inside the guest: which compiled code is the student's own."""

# The file name in each module's code. A place crosses as a position in this list, and a line.
STUDENT_FILES: list[str] = []
