"""The one error that users see."""


class GraderError(Exception):
    """An error that is shown with no traceback. Its message names the file and the fix."""
