"""Who may use the service."""

import hashlib
import secrets
import time
from dataclasses import dataclass

from seqwarrant.governance.project import Project
from seqwarrant.service.state.database import Database


@dataclass(frozen=True)
class Token:
    name: str
    role: str
    created: float


class TokenStore:
    def __init__(self, service: Project) -> None:
        self._db = Database(service)

    def add(self, name: str, role: str) -> str:
        """The token itself, which is not kept."""
        token = secrets.token_hex(24)
        values = (_hashed(token), name, role, time.time())
        self._db.change("INSERT INTO tokens VALUES (?, ?, ?, ?)", *values)
        return token

    def get(self, token: str) -> Token | None:
        rows = self._db.rows(
            "SELECT name, role, created FROM tokens WHERE sha256 = ?", _hashed(token)
        )
        return Token(*rows[0]) if rows else None

    def all(self) -> list[Token]:
        rows = self._db.rows("SELECT name, role, created FROM tokens ORDER BY created")
        return [Token(*row) for row in rows]

    def revoke(self, name: str) -> int:
        """How many that person had."""
        return self._db.change("DELETE FROM tokens WHERE name = ?", name)


def _hashed(token: str) -> str:
    """A token is random and long, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
