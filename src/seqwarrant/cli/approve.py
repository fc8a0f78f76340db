from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from seqwarrant.cli.output import Json, print_json, print_table, printable, to_person
from seqwarrant.cli.signing import KEY, Yes, confirm
from seqwarrant.spec.errors import UserError

if TYPE_CHECKING:
    from seqwarrant.governance.signing.approval import Draft
    from seqwarrant.spec.warrant import Signed


def approve(
    key: Annotated[Path | None, KEY] = None,
    yes: Yes = False,
    request: Annotated[
        Path | None, Option(help="Countersign this request file, away from the project.")
    ] = None,
    warrant: Annotated[
        Path | None, Option(help="Take in a warrant file that was signed elsewhere.")
    ] = None,
    policy: Annotated[bool, Option("--policy", help="Sign the changed policy alone.")] = False,
    standing: Annotated[
        bool, Option("--standing", help="Sign a template, for runs that nobody is asked about.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show the plan and what changed since the last warrant, then sign it."""
    from seqwarrant.governance.plans.proposal import examine
    from seqwarrant.governance.project import Project
    from seqwarrant.governance.signing import approval
    from seqwarrant.governance.standing.templates import filler
    from seqwarrant.spec.reading.files import read_json
    from seqwarrant.spec.warrant import Signed
    from seqwarrant.storage.atomic import write_bytes
    from seqwarrant.views.record.plan import cost

    if bool(key) == bool(warrant):
        raise UserError("Give --key KEY to sign, or --warrant FILE to take in a signed warrant.")
    if key and policy:
        _adopt(key, yes, as_json)
        return
    if key and request:
        draft = approval.countersignature(approval.read_request(request), key, yes)
        with to_person(as_json):
            signed = _review_and_sign(draft, key, [], standing)
        path = request.with_name(f"{signed.sha256[:16]}.warrant.json")
        write_bytes(path, signed.model_dump_json().encode())
        then = f"Return {path} to the project, for `seqwarrant approve --warrant {path.name}`."
    else:
        project = Project()
        with project.recording_refusals("approve"), to_person(as_json):
            proposal = examine(project)
            if key:
                facts = [("Cost", cost(proposal.estimate))]
                facts += [("Note", note) for note in proposal.findings.notes]
                draft = approval.draft(project, proposal, key, yes)
                signed = _review_and_sign(draft, key, facts, standing)
            elif warrant:
                signed = Signed.parse(read_json(warrant), str(warrant))
            path = approval.record(project, signed, proposal.covers)
        then = "Run `snakemake --cores N`, or `snakemake --profile slurm`."
        then = then if proposal.covers.samples else f"Run `{filler(proposal.covers)}`."
    if as_json:
        print_json({"ok": True, "warrant": signed.sha256, "file": path})
    else:
        print(f"Warrant {signed.sha256[:16]} is signed. {then}")


def _review_and_sign(
    draft: "Draft", key: Path, facts: list[tuple[str, str]], standing: bool
) -> "Signed":
    from seqwarrant.governance.signing.ssh import sign
    from seqwarrant.governance.standing.templates import is_template
    from seqwarrant.views.record.plan import describe, signers

    if standing != is_template(draft.warrant.covers):
        raise UserError(
            "The plan has no open field. For a standing warrant, add `standing: {folder: drop}`."
            if standing
            else "The plan has a `standing` section. Sign it with --standing, or remove that."
        )
    print_table(None, [*describe(draft.warrant.covers), *facts, *signers(draft.warrant)])
    if draft.changed is None:
        print("\nThere is no earlier warrant to compare with.\n")
    else:
        print("\nChanged since the last warrant:")
        print(*(f"  {printable(line)}" for line in draft.changed or ["nothing"]), "", sep="\n")
    confirm("Sign this plan?", draft.warrant.yes)
    return sign(draft.warrant, key)


def _adopt(key: Path, yes: bool, as_json: bool) -> None:
    from seqwarrant.governance.plans.changes import leaves
    from seqwarrant.governance.project import Project
    from seqwarrant.governance.signing import policies
    from seqwarrant.governance.signing.ssh import sign

    project = Project()
    with project.recording_refusals("approve"), to_person(as_json):
        adoption = policies.draft_adoption(project, key, yes)
        print_table(None, leaves(adoption.policy, "policy"))
        confirm("Sign this policy? If it changed, the plan needs a new warrant.", yes)
        path = policies.adopt(project, sign(adoption, key))
    if as_json:
        print_json({"ok": True, "file": path})
    else:
        print("The policy is in force.")
