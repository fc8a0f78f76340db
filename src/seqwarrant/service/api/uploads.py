"""Files that a person sends, to name later as a run's inputs."""

import hashlib
import os
import secrets
from collections import Counter
from typing import BinaryIO

from fastapi import APIRouter, Request
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from seqwarrant.governance.project import Project
from seqwarrant.service.api.caller import Anyone, Submitter
from seqwarrant.service.api.errors import Refused
from seqwarrant.service.api.guard import UPLOADS
from seqwarrant.service.api.limits import Limits, require_size
from seqwarrant.service.api.receiving import content
from seqwarrant.service.state.runs import RunStore
from seqwarrant.service.state.uploads import UploadStore
from seqwarrant.storage.atomic import DRAFTS, replacing

_FILE = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
_BODY = {
    "required": True,
    "content": {
        "multipart/form-data": {"schema": _FORM},
        "application/octet-stream": {"schema": _FILE},
    },
}


class Upload(BaseModel):
    upload_id: str
    size: int


class Received(Upload):
    sha256: str


class Uploads(BaseModel):
    uploads: list[Upload]
    quota_bytes: int


def upload_routes(service: Project, runs: RunStore, limits: Limits) -> APIRouter:
    uploads, folder = UploadStore(service), service.root / "uploads"
    router = APIRouter(prefix=UPLOADS, tags=["uploads"])
    arriving: Counter[str] = Counter()  # Bytes by person, so that uploads at once share the quota.
    folder.mkdir(mode=0o700, exist_ok=True)
    for draft in folder.glob(DRAFTS):
        draft.unlink()

    def require_room(name: str, more: int = 0) -> None:
        if uploads.bytes_of(name) + arriving[name] + more > limits.quota_bytes:
            message = f"Your uploads may total {limits.quota_bytes:,} bytes. Delete some."
            raise Refused(413, "over_quota", message)

    @router.post("", openapi_extra={"requestBody": _BODY})
    async def upload(request: Request, who: Submitter) -> Received:
        """The file is the whole body, or the one part of a form. Its name is not kept."""
        declared = int(request.headers.get("content-length", 0))
        require_size(declared, limits.upload_bytes)
        require_room(who.name, declared)
        path, digest, size = folder / f"u{secrets.token_hex(12)}", hashlib.sha256(), 0
        try:
            with replacing(path) as draft, draft.open("wb") as file:
                async for chunk in content(request):
                    size += len(chunk)
                    arriving[who.name] += len(chunk)
                    require_size(size, limits.upload_bytes)
                    require_room(who.name)
                    digest.update(chunk)
                    await run_in_threadpool(file.write, chunk)
                if not size:
                    raise Refused(400, "empty_upload", "The file is empty.")
                await run_in_threadpool(_sync, file)
            await run_in_threadpool(uploads.add, path.name, who.name, path)
        except ClientDisconnect:
            raise Refused(400, "incomplete_upload", "The file did not arrive whole.") from None
        finally:
            arriving[who.name] -= size
        return Received(upload_id=path.name, size=size, sha256=digest.hexdigest())

    @router.get("")
    def list_uploads(who: Anyone) -> Uploads:
        own = uploads.of(who.name).items()
        found = [Upload(upload_id=n, size=path.stat().st_size) for n, path in own if path.exists()]
        return Uploads(uploads=found, quota_bytes=limits.quota_bytes)

    @router.delete("/{upload_id}", status_code=204)
    def delete_upload(upload_id: str, who: Submitter) -> None:
        if not (path := uploads.of(who.name).get(upload_id)):
            raise Refused(404, "not_found", "You have no upload with that id.")
        if using := runs.needing(upload_id):
            raise Refused(409, "in_use", f"The run {using[0].run_id} needs it. Wait, or cancel.")
        path.unlink(missing_ok=True)
        uploads.remove(upload_id)

    return router


def _sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())
