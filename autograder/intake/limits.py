"""The limits of intake. Each is set above real use and stated in docs/lms.md."""

MB = 1024 * 1024

# One file
CODE_BYTES = 2 * MB  # a module, or the code cells of a notebook
NOTEBOOK_BYTES = 64 * MB
NOTEBOOK_VALUES = 5_000_000
ZIP_BYTES = 256 * MB
OTHER_BYTES = 10 * MB

# One submission
SUBMISSION_BYTES = 300 * MB
SUBMISSION_OTHER_BYTES = 25 * MB
SUBMISSION_ENTRIES = 5_000
SUBMISSION_SOURCES = 200
SUBMISSION_CODE_BYTES = 8 * MB
FOLDER_ENTRIES = 1_000
FOLDER_DEPTH = 20

# A student's zip
ZIP_ENTRIES = 100_000
ZIP_DEPTH = 3
ZIP_RATIO = 100  # applies once it unpacks to more than a notebook may hold

# One download
DOWNLOAD_ENTRIES = 100_000  # at its top level

# A roster or grade sheet
SHEET_BYTES = 50 * MB
SHEET_CELLS = 5_000_000


def megabytes(size: int) -> str:
    """Write a size in bytes as whole megabytes: `2 MB`."""
    return f"{size // MB} MB"
