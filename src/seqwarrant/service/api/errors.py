"""The one shape in which the service says no."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from seqwarrant.spec.errors import UserError

_MOST_ERRORS, _LONGEST_MESSAGE = 20, 2000


class Error(BaseModel):
    code: str
    message: str


class Failure(BaseModel):
    ok: bool = False
    errors: list[Error]


class Refused(HTTPException):
    """Raise it anywhere in a request."""

    def __init__(
        self, status: int, code: str, message: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(status, message, headers)
        self.code = code


def failure(
    status: int, errors: Sequence[tuple[str, str]], headers: Mapping[str, str] | None = None
) -> JSONResponse:
    return JSONResponse(Failure(errors=listed(errors)).model_dump(), status, headers)


def listed(errors: Sequence[tuple[str, str]]) -> list[Error]:
    return [Error(code=code, message=_sendable(text)) for code, text in errors[:_MOST_ERRORS]]


def _sendable(text: str) -> str:
    """A message may quote its input, and half a surrogate pair has no UTF-8."""
    return text[:_LONGEST_MESSAGE].encode(errors="backslashreplace").decode()


def reply_to(error: Exception) -> JSONResponse:
    match error:
        case Refused():
            return failure(error.status_code, [(error.code, error.detail)], error.headers)
        case HTTPException():
            code = HTTPStatus(error.status_code).name.lower()
            return failure(error.status_code, [(code, str(error.detail))], error.headers)
        case RequestValidationError():
            found = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}." for e in error.errors()]
            return failure(422, [("invalid_request", message) for message in found])
        case UserError():
            return failure(409, [("refused", problem) for problem in error.problems])
    return failure(500, [("internal_error", "The service failed. Its log says why.")])


def handle_errors(app: FastAPI) -> None:
    async def handle(_: Request, error: Exception) -> JSONResponse:
        return reply_to(error)

    for kind in (HTTPException, RequestValidationError, UserError, Exception):
        app.add_exception_handler(kind, handle)
