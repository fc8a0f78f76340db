"""Who is asking. The guard has checked the token before any route runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from seqwarrant.service.api.errors import Refused


@dataclass(frozen=True)
class Caller:
    name: str
    role: str  # viewer, submitter or auditor


async def caller(request: Request) -> Caller:
    found: Caller = request.state.caller
    return found


Anyone = Annotated[Caller, Depends(caller)]


async def admission(request: Request) -> Callable[[], bool]:
    """Whether the token still stands. A stream asks as it goes on."""
    is_admitted: Callable[[], bool] = request.state.is_admitted
    return is_admitted


Admission = Annotated[Callable[[], bool], Depends(admission)]


async def submitter(who: Anyone) -> Caller:
    if who.role != "submitter":
        raise Refused(403, "forbidden", f"This needs a submitter's token. Yours: {who.role}.")
    return who


Submitter = Annotated[Caller, Depends(submitter)]
