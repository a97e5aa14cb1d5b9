"""The one exception that commands turn into a short message and exit status 2."""


class RequantError(Exception):
    """Bad input, or a tool that failed. A mismatch is a result, never an error."""
