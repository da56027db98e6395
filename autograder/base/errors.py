"""The one error that users see."""


class GraderError(Exception):
    """The job cannot be done. The message names the file and the fix; no traceback is shown."""
