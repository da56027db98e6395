"""Small helpers that know nothing of grading: errors, files, dates, names and wording."""
