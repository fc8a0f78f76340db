"""What a verification found, in words."""

from seqwarrant.governance.auditing.verify import Approval, Loose, Verdict
from seqwarrant.views.words import counted, some

INCOMPLETE = "The plan is NOT complete: only a part of it has run."


def headline(verdict: Verdict) -> str:
    counts = {
        "ledger entries": verdict.entries,
        "warrants": verdict.warrants,
        "jobs": verdict.jobs,
        "intact results": verdict.results,
        "intact inputs": verdict.inputs,
    } | ({"child runs": verdict.children} if verdict.children else {})
    counts |= {"not checked": len(verdict.unchecked)} if verdict.unchecked else {}
    listed = "; ".join(f"{label}: {count:,}" for label, count in counts.items())
    found = f"{'NOT verified' if verdict.faults else 'Verified'}. {listed.capitalize()}."
    return f"{found} {INCOMPLETE}" if verdict.complete is False else found


def statements(verdict: Verdict) -> list[tuple[str, str]]:
    """Labels and their text: who signed, and what the verdict does not cover."""
    lines = [
        (
            "Signer",
            f"{signer.name} ({signer.fingerprint}): {', '.join(signer.roles)}"
            + f"; in your list, {signer.trusted_as}" * bool(signer.trusted_as),
        )
        for signer in verdict.signers
    ]
    if not verdict.keys_trusted:
        lines.append(("Keys", "These are the project's own word. Check them with --trusted-keys."))
    if approval := verdict.approval:
        lines += [("Plan", approval.purpose), ("Approved", _approved(approval))]
    if verdict.jobs and not verdict.faults:
        others = f"Failed jobs: {verdict.failed:,}. Refusals: {verdict.refusals:,}."
        lines.append(("Jobs", f"Every recorded job started under a valid warrant. {others}"))
    lines.append(("Last run", _last_run(verdict)))
    if release := verdict.release:
        lines.append(("Release", f"{release.releaser}, {release.time}: {release.meaning}"))
        lines += [("Signed for", flag) for flag in release.flags]
        if not release.current:
            lines.append(("Release", "The results have changed since, and are not released."))
    else:
        lines.append(("Release", "none"))
    if verdict.unsealed:
        tail = f"No release covers its last {verdict.unsealed:,} of {verdict.entries:,} entries"
        lines.append(
            ("Ledger", f"The tail is unsealed. {tail}, so a cut or a rewrite may not show.")
        )
    elif verdict.release:
        lines.append(("Ledger", "Sealed by the release."))
    lines.append(("Head", verdict.head))
    if verdict.unchecked:
        lines.append(("Not checked", some(verdict.unchecked)))
    return lines + [("Your file", _loose(file, verdict.released)) for file in verdict.files]


def _approved(approval: Approval) -> str:
    how = f"at the request of {approval.requester}" if approval.requester else "as self-approval"
    since = " It has been revoked or replaced." * approval.withdrawn
    return (
        f"by {approval.approver}, {approval.time}, {how}: warrant {approval.warrant[:16]}.{since}"
    )


def _last_run(verdict: Verdict) -> str:
    if verdict.complete is None:
        return verdict.run or ("a child run" if verdict.children else "none")
    if verdict.complete:
        return "completed the whole plan"
    run = "finished what it was asked for" if verdict.run == "completed" else str(verdict.run)
    return f"{run}, as a pilot of {some(verdict.pilot)}" if verdict.pilot else run


def _loose(file: Loose, released: bool) -> str:
    how = "as released" if released else "as recorded, but not released"
    if not file.report:
        is_result = "results" in file.names[0].split("/")
        return f"{file.file} is {some(file.names)}, {how if is_result else 'as recorded'}."
    return (
        f"{file.file} is a report of this record. Its {counted(len(file.names), 'page')} of "
        f"results are {how}. Nobody signs its frame or its Governance page."
    )
