from typing import Annotated

from typer import Option

from seqwarrant.cli.output import Json, print_json, print_table, to_person
from seqwarrant.cli.signing import Key, Yes, confirm


def release(
    key: Key,
    yes: Yes = False,
    meaning: Annotated[
        str | None, Option(help="What your signature says. It is kept for good.")
    ] = None,
    accept_flags: Annotated[
        bool, Option("--accept-flags", help="Sign for each flag on sample identity as well.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Verify the project, then sign its results and its ledger's head."""
    from seqwarrant.cli.verify import show
    from seqwarrant.governance.project import Project
    from seqwarrant.governance.signing import releasing
    from seqwarrant.governance.signing.ssh import sign
    from seqwarrant.views.record.plan import describe

    project = Project()
    with project.recording_refusals("release"), to_person(as_json):
        draft, verdict = releasing.draft(project, key, yes, meaning, accept_flags)
        print_table(None, describe(releasing.run_warrant(project).covers))
        print()
        show(verdict)
        print()
        flags = [("Signed for", str(flag)) for flag in draft.flags]
        print_table(None, [("Releaser", draft.releaser), ("Meaning", draft.meaning), *flags])
        part = ", of a plan that is not complete" * (draft.complete is False)
        confirm(f"Release these {len(draft.results):,} results{part}?", yes)
        path = releasing.record(project, signed := sign(draft, key))
    if as_json:
        accepted = [flag.plain() for flag in draft.flags]
        facts = {"release": signed.sha256, "file": path, "complete": draft.complete}
        print_json({"ok": True, **facts, "flags": accepted})
    else:
        print(f"Release {signed.sha256[:16]} is signed. `seqwarrant export` packs the record.")
