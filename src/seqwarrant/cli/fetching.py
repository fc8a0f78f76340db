"""What `models` and `resources` share."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from seqwarrant.registry.installs import Receipt
    from seqwarrant.spec.cards import Licence

AcceptLicence = Annotated[
    bool,
    typer.Option("--accept-licence", "--accept-license", help="Accept a non-commercial licence."),
]
From = Annotated[
    Path | None,
    typer.Option("--from", help="The maker's file, or a folder of them, in place of a download."),
]


def licence_row(licence: "Licence") -> tuple[str, object]:
    terms = ", non-commercial use only" if licence.non_commercial else ""
    return "Licence", f"{licence.id}{terms}: {licence.url}"


def file_rows(
    files: Mapping[str, str | None], first: "Receipt | None"
) -> Iterator[tuple[str, object]]:
    for name, digest in files.items():
        if not digest and first and name in first.files:
            digest = f"{first.files[name]}, recorded at the first fetch"
        yield "File", f"{name}: SHA-256 {digest or 'unknown until the first fetch'}"
