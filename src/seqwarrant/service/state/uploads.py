"""Whose each upload is, and where it lies."""

import time
from pathlib import Path

from seqwarrant.governance.project import Project
from seqwarrant.service.state.database import Database


class UploadStore:
    def __init__(self, service: Project) -> None:
        self._db = Database(service)

    def add(self, upload_id: str, owner: str, path: Path) -> None:
        values = (upload_id, owner, str(path), path.stat().st_size, time.time())
        self._db.change("INSERT INTO uploads VALUES (?, ?, ?, ?, ?)", *values)

    def remove(self, upload_id: str) -> None:
        self._db.change("DELETE FROM uploads WHERE upload_id = ?", upload_id)

    def of(self, owner: str) -> dict[str, Path]:
        rows = self._db.rows("SELECT upload_id, path FROM uploads WHERE owner = ?", owner)
        return {upload_id: Path(path) for upload_id, path in rows}

    def bytes_of(self, owner: str) -> int:
        return int(self._db.rows("SELECT total(size) FROM uploads WHERE owner = ?", owner)[0][0])
