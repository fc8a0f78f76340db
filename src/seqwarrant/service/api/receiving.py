"""An upload's bytes as they arrive. Starlette's forms would spool them in the shared /tmp."""

from collections.abc import AsyncIterator

from fastapi import Request
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from seqwarrant.service.api.errors import Refused

_FRAMING_BYTES = 64 * 1024


def content(request: Request) -> AsyncIterator[bytes]:
    kind, options = parse_options_header(request.headers.get("content-type"))
    if kind.lower() == b"multipart/form-data":
        return _only_part(request.stream(), options.get(b"boundary", b""))
    return request.stream()


async def _only_part(chunks: AsyncIterator[bytes], boundary: bytes) -> AsyncIterator[bytes]:
    fault = Refused(400, "invalid_form", "Send a whole form with one part, which is the file.")
    pieces: list[bytes] = []
    marks: list[str] = []
    framing = 0
    try:
        parser = MultipartParser(
            boundary,
            {
                "on_part_begin": lambda: marks.append("part"),
                "on_part_data": lambda data, start, end: pieces.append(data[start:end]),
                "on_end": lambda: marks.append("end"),
            },
        )
        async for chunk in chunks:
            parser.write(chunk)
            found = b"".join(pieces)
            pieces.clear()
            framing += len(chunk) - len(found)
            if marks.count("part") > 1 or framing > _FRAMING_BYTES:
                raise fault
            yield found
    except FormParserError:
        raise fault from None
    if marks != ["part", "end"]:
        raise fault
