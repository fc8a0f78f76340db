"""What Europe PMC and ClinicalTrials.gov are asked, and how their replies are read."""

import html
import re
from collections.abc import Callable
from typing import Any, Generic, NamedTuple

from seqwarrant.spec.literature import Names, Paper, Record, Study
from seqwarrant.steps.literature.asking import Unavailable

_RETRACTED = "retracted publication"
_MAX_TEXT = 500
# Narrower than HTML's, so that "p<0.05 for c.35G>A" keeps its words.
_TAG = re.compile(r"""</?[A-Za-z][\w:-]*(?:\s+[\w:-]+=(?:"[^"]*"|'[^']*'))*\s*/?>""")


class Page(NamedTuple, Generic[Record]):
    records: list[Record]
    hits: int | None
    following: str | None  # The next page's token.


class Service(NamedTuple, Generic[Record]):
    name: str
    query: Callable[[Names], str]
    parameters: Callable[[str, str | None], dict[str, str]]  # From the query and a page's token.
    page: Callable[[Any], Page[Record]]


def _plain(markup: str | None) -> str | None:
    """Europe PMC sends tags both as they are and escaped."""
    text = " ".join(_TAG.sub("", html.unescape(markup or "")).split())
    text = "".join(filter(str.isprintable, text))
    return f"{text[: _MAX_TEXT - 1]}…" if len(text) > _MAX_TEXT else text or None


def _phrases(names: Names) -> list[str]:
    return [f'"{name}"' for name in (names.gene, names.drug) if name]


def _paper_query(names: Names) -> str:
    terms = (f"(TITLE:{phrase} OR ABSTRACT:{phrase})" for phrase in _phrases(names))
    return " AND ".join([*terms, f'NOT PUB_TYPE:"{_RETRACTED}"'])


def _paper_parameters(query: str, token: str | None) -> dict[str, str]:
    fixed = {"format": "json", "resultType": "lite", "synonym": "false"}
    return {"query": query, "cursorMark": token or "*"} | fixed


def _papers(reply: Any) -> Page[Paper]:
    if "resultList" not in reply:
        raise Unavailable("the service answered with an error")
    rows = reply["resultList"]["result"]
    papers = [
        Paper(
            source=row["source"],
            id=row["id"],
            **{key: _plain(row.get(key)) for key in ("pmid", "pmcid", "doi")},
            title=_plain(row.get("title")) or "(no title)",
            authors=_plain(row.get("authorString")),
            journal=_plain(row.get("journalTitle")),
            year=_plain(row.get("pubYear")),
        )
        for row in rows
        if _RETRACTED not in row.get("pubType", "").lower()
    ]
    # hitCount can pass the rows that there are, so it never decides whether to go on.
    return Page(papers, reply.get("hitCount"), reply.get("nextCursorMark") if rows else None)


def _study_parameters(query: str, token: str | None) -> dict[str, str]:
    fields = "NCTId,BriefTitle,OverallStatus,Phase"
    fixed = {"sort": "@relevance", "countTotal": "true", "fields": fields}
    return {"query.term": query} | fixed | ({"pageToken": token} if token else {})


def _study(protocol: Any) -> Study:
    identity, design = protocol["identificationModule"], protocol.get("designModule", {})
    return Study(
        id=identity["nctId"],
        title=_plain(identity.get("briefTitle")) or "(no title)",
        status=_plain(protocol.get("statusModule", {}).get("overallStatus")),
        phases=tuple(filter(None, map(_plain, design.get("phases", ())))),
    )


def _studies(reply: Any) -> Page[Study]:
    """A page in the middle may be empty."""
    studies = [_study(row["protocolSection"]) for row in reply["studies"]]
    return Page(studies, reply.get("totalCount"), reply.get("nextPageToken"))


EUROPE_PMC = Service("Europe PMC", _paper_query, _paper_parameters, _papers)
CLINICAL_TRIALS = Service(
    "ClinicalTrials.gov", lambda names: " AND ".join(_phrases(names)), _study_parameters, _studies
)
