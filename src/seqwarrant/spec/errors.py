"""The one error that users see."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """Something that a person can fix. Each problem names the file, the value and the fix."""

    exit_code = 1

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = list(problems)

    def __str__(self) -> str:
        return "\n".join(self.problems)


def explained(error: OSError) -> UserError:
    fix = " Ask its owner for access." * isinstance(error, PermissionError)
    return UserError(f"{error.filename or 'seqwarrant'}: {error.strerror or error}.{fix}")


@contextmanager
def collecting(problems: list[str]) -> Iterator[None]:
    """Add the block's problems to a list and carry on, so that all are reported at once."""
    try:
        yield
    except UserError as error:
        problems.extend(error.problems)
