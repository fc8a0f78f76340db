"""What a verification found, in words."""

from seqwarrant.governance.verify import Verdict
from seqwarrant.views.plan import some


def headline(verdict: Verdict) -> str:
    counts = {
        "ledger entries": verdict.entries,
        "warrants": verdict.warrants,
        "jobs": verdict.jobs,
        "intact results": verdict.results,
        "intact inputs": verdict.inputs,
    } | ({"child runs": verdict.children} if verdict.children else {})
    listed = "; ".join(f"{label}: {count:,}" for label, count in counts.items())
    return f"{'NOT verified' if verdict.faults else 'Verified'}. {listed.capitalize()}."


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
    lines.append(("Last run", verdict.run or ("a child run" if verdict.children else "none")))
    if release := verdict.release:
        lines.append(("Release", f"{release.releaser}, {release.time}: {release.meaning}"))
        lines += [("Signed for", flag) for flag in release.flags]
        if not release.current:
            lines.append(("Release", "The results have changed since, and are not released."))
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
    return lines
