"""Saying no."""

from seqwarrant.spec.errors import UserError


class Refusal(UserError):
    """`reason` goes into the ledger, so it names no file of the user's. The problems may."""

    def __init__(self, reason: str, *problems: str) -> None:
        super().__init__(*problems)
        self.reason = reason


class Lapsed(Refusal):
    """No standing warrant is in force, so unattended work stops until a person signs."""

    exit_code = 3
