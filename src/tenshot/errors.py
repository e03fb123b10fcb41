"""The error that users are meant to see."""

from pydantic import ValidationError


class TenshotError(Exception):
    """A problem that the user can fix. Its message is one line: the cause, then the remedy."""


def first_problem(error: ValidationError) -> str:
    """The first field that failed validation and why, on one line."""
    problem = error.errors()[0]
    field = ".".join(str(part) for part in problem["loc"])
    return f"{field}: {problem['msg']}" if field else problem["msg"]
