"""The names by which a model knows a project's samples and files."""

import json
import re
import secrets
from collections.abc import Iterator

from seqwarrant.governance.privacy.notes import PRIVATE, private_folder
from seqwarrant.governance.privacy.pseudonyms import Pseudonyms
from seqwarrant.governance.project import PLAN, Project
from seqwarrant.spec.errors import UserError
from seqwarrant.spec.plan import Plan
from seqwarrant.spec.reading.files import read_json
from seqwarrant.spec.reading.paths import typed_path
from seqwarrant.spec.reading.tables import read_table
from seqwarrant.spec.sheet import Sample, is_blank
from seqwarrant.storage.atomic import write_bytes
from seqwarrant.views.twins.read import twin_runs
from seqwarrant_agent.privacy import mentions

_ALIAS = r"(?<![^\W_])(?:(?:sample|file)_\d+|note_[0-9a-f]{8})(?![^\W_])"
_MARK = r"</?data>"
# Such a name is also an allele, a number or a word, so its surroundings decide.
_AMBIGUOUS = re.compile(r"[A-Za-z]{1,2}|[ACGTN]+|\d{1,4}|\d+\.\d+")
_LISTED = re.compile(  # After `samples`, or as an item of a YAML list.
    r"(?i:\b(?:samples?|subset|hold)\b[\s:=\['\"]+(?:[\w.-]+(?:[,'\" ]+(?:and|or|&) |'?, ?)['\"]?)*"
    r"|^[-+ ] *- ['\"]?)\Z",
    re.MULTILINE,
)
_ARTICLE = r"[AaI] (?!(?:and|or|vs|versus|has|is|carries)\b)[a-z]"


def as_data(text: str) -> str:
    """Marks text that came from a file. The text cannot close its own mark."""
    return "<data>" + re.sub(r"(?i)<(?=\s*/?\s*data)", "\u2039", text) + "</data>"


class Aliases:
    """Numbers are given once and kept, so an alias outlives its conversation and its sample."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._path = project.root / PRIVATE / "aliases.json"
        self._given: dict[str, dict[str, str]] = {"sample": {}, "file": {}}  # Name to alias.
        self._notes: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        self.samples: dict[str, str] = {}  # Those in the sheet, by alias.
        self.refresh()

    def refresh(self) -> None:
        """Raises where the plan or its sheet cannot be read: what to hide is then unknown."""
        root = self._project.root
        plan = Plan.read(root / PLAN)
        sheet = root / typed_path(plan.samples)
        # The cells as they stand, since a faulty row's name is as secret as any.
        table = read_table(sheet, "sample", set(Sample.model_fields) - {"row"})
        rows = [row for row in table.values() if row.get("sample")]
        runs = (entry for entry in self._project.ledger.entries() if entry["event"] == "started")
        names = [row["sample"] for row in rows]
        earlier = [name for run in runs for name in run["pending"] if name]
        earlier += twin_runs(self._project)  # Child runs' samples are in no sheet.
        pseudonyms = Pseudonyms(self._project)
        # A sample has one alias, whether the sheet names it or the record does.
        signed = {pseudonym: name for name in names if (pseudonym := pseudonyms.known(name))}
        earlier = [name for name in earlier if name not in signed]
        self._give("sample", [*names, *earlier, *(plan.subset or ())])
        cells = (row.get(column, "") for row in table.values() for column in ("reads", "vcf"))
        paths = [path for path in (*_paths(plan), *cells) if re.search(r"\w[./\\]+\w", path)]
        self._give("file", [*paths, str(root.resolve())])
        known = self._given["sample"]
        self.samples = {known[name]: name for name in names}
        columns = {row["vcf_sample"]: known[row["sample"]] for row in rows if row.get("vcf_sample")}
        subjects = {row["subject"]: known[row["sample"]] for row in rows if _has_subject(row)}
        recorded = {pseudonym: known[name] for pseudonym, name in signed.items()}
        self._spellings = subjects | columns | known | recorded

    def _give(self, kind: str, names: list[str]) -> None:
        if all(name in self._given[kind] for name in names):
            return
        with self._project.ledger.locked():
            if self._path.exists():
                self._given = read_json(self._path)
            given = self._given[kind]
            # No alias is spelled like a name, so that hiding twice does no harm.
            taken, number = {name.lower() for name in (*names, *given, *given.values())}, 0
            for name in names:
                while name not in given:
                    if (alias := f"{kind}_{(number := number + 1)}") not in taken:
                        given[name] = alias
            private_folder(self._project)
            write_bytes(self._path, json.dumps(self._given).encode())

    def _alias(self, kind: str, name: str) -> str:
        self._give(kind, [name])
        return self._given[kind][name]

    def of(self, sample: str) -> str:
        return self._spellings.get(sample) or self._alias("sample", sample)

    def sample(self, alias: str) -> str:
        """Only an alias will do, so a model cannot learn a name by guessing it."""
        if alias not in self.samples:
            some = ", ".join(list(self.samples)[:20]) or "none"
            raise UserError(f"The sheet has no such sample. Its samples are: {some}.")
        return self.samples[alias]

    def withhold(self, text: str) -> str:
        """A token for text that only the person may read. `reveal` puts the text in its place."""
        self._notes[token := f"note_{secrets.token_hex(4)}"] = text
        return token

    def hide(self, text: str) -> str:
        lowered = text.lower()
        present = {
            name: alias for name, alias in self._spellings.items() if name.lower() in lowered
        }
        short = {name: alias for name, alias in present.items() if _AMBIGUOUS.fullmatch(name)}
        folded = {name.lower(): alias for name, alias in present.items() if name not in short}
        files = [path for path in self._given["file"] if path in text]
        distinct = rf"(?<![^\W_])(?i:{_any(folded)})(?![^\W_])"

        def in_path(match: re.Match[str]) -> str:
            return short.get(match[0]) or folded.get(match[0].lower(), match[0])

        def replace(match: re.Match[str]) -> str:
            found = match[0]
            match match.lastgroup:
                case "file" | "path":
                    return self._alias("file", found)
                case "own":
                    pieces = rf"{distinct}|{_ALIAS}|(?<=[/.])(?:{_any(short)})(?=[/.]|$)"
                    return re.sub(pieces, in_path, found)
                case "name":
                    return folded.get(found.lower()) or self.withhold(found)
                case "short" if _names_a_sample(text, match):
                    return short[found]
            return found

        # The first that matches at a place wins, so a variant is passed over whole.
        return re.sub(
            rf"{_MARK}|(?P<file>(?<![\w/.-])(?:{_any(files)})(?:/\S*\w|(?![\w/-]|\.\w)))"
            rf"|(?P<own>{mentions.OWN_PATH})"
            rf"|(?P<path>{mentions.PATH})|{mentions.PLACED}|{mentions.REGION}"
            rf"|(?P<name>(?!(?<=\d\.)\d){distinct})|{_ALIAS}|{mentions.NAMED}"
            rf"|(?P<short>(?<![\w.>/-])(?:{_any(short)})(?![\w>/-]|\.\w|,\d{{3}}))",
            replace,
            text,
        )

    def named(self, text: str) -> str:
        """With the samples' names as the record has them: for what a model asks to have stored."""
        known, given = Pseudonyms(self._project).known, self._given["sample"]
        return _restored(text, {alias: known(name) or name for name, alias in given.items()})

    def reveal(self, text: str) -> str:
        """For the person's eyes. Never give the result to an action or a model."""
        names = {alias: name for given in self._given.values() for name, alias in given.items()}
        return _restored(re.sub(_MARK, "", text), names | self._notes)


def _has_subject(row: dict[str, str]) -> bool:
    return not is_blank("subject", row.get("subject", ""))


def _restored(text: str, names: dict[str, str]) -> str:
    return re.sub(f"(?i){_ALIAS}", lambda match: names.get(match[0].lower(), match[0]), text)


def _any(names: dict[str, str] | list[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"


def _names_a_sample(text: str, match: re.Match[str]) -> bool:
    before = text[max(0, match.start() - 200) : match.start()]
    if _LISTED.search(before):
        return True
    if match[0][0].isdigit() or re.search(r"(?i)\b(?:ref|alt|allele|base|chromosome)\s$", before):
        return False
    if match[0] == "A" and not re.search(r"(?:^|[.?!:>\n])\s*$", before):
        return True  # A capital inside a sentence is no article.
    return not re.match(_ARTICLE, text[match.start() :])


def _paths(plan: Plan) -> Iterator[str]:
    yield from (plan.samples, plan.reference.fasta, plan.reference.genes)
    yield from (source.vcf for source in plan.annotate)
    if plan.gwas:
        yield from (plan.gwas.leads, plan.gwas.panel)
    if plan.pgx:
        yield from filter(None, (plan.pgx.definitions, plan.pgx.recommendations))
    if plan.call:
        yield from filter(None, (plan.call.image, plan.call.conda, plan.call.par))
    regions = [plan.regions] if isinstance(plan.regions, str) else plan.regions or ()
    yield from (text for text in regions if "/" in text or re.search(r"\.[A-Za-z]+$", text))
