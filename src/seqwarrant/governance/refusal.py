"""Saying no."""

from seqwarrant.spec.errors import UserError


class Refusal(UserError):
    """`reason` goes into the ledger, so it names no file of the user's. The problems may."""

    exit_code = 3

    def __init__(self, reason: str, *problems: str) -> None:
        super().__init__(*problems)
        self.reason = reason


class Faulty(Refusal):
    """What stands in the way is a file to mend, and not what is permitted."""

    exit_code = UserError.exit_code


class Lapsed(Refusal):
    """No standing warrant is in force, so unattended work stops until a person signs."""
