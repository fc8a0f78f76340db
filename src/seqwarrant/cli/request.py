from seqwarrant.cli.output import Json, print_json, print_table
from seqwarrant.cli.signing import Key


def request(key: Key, as_json: Json = False) -> None:
    """Sign a request for someone else to approve the plan, here or on any machine."""
    from seqwarrant.governance.plans.proposal import examine
    from seqwarrant.governance.project import Project
    from seqwarrant.governance.signing import approval
    from seqwarrant.views.record.plan import describe

    project = Project()
    with project.recording_refusals("request"):
        proposal = examine(project)
        path = approval.request(project, proposal, key)
    if as_json:
        print_json({"ok": True, "digest": proposal.covers.digest, "file": path})
        return
    print_table(None, describe(proposal.covers))
    print(
        f"\nWrote {path}. An approver now runs one of:\n"
        "  seqwarrant approve --key KEY                   # in this project\n"
        "  seqwarrant approve --key KEY --request FILE    # anywhere, with a copy of that file"
    )
