"""Releasing results."""

from pathlib import Path

from seqwarrant.governance.auditing import flags, releases
from seqwarrant.governance.auditing.verify import Verdict, verify
from seqwarrant.governance.project import POLICY, Project
from seqwarrant.governance.record.ledger import now
from seqwarrant.governance.refusal import Refusal
from seqwarrant.governance.signing.ssh import signer
from seqwarrant.governance.signing.store import opened, recorded, recording
from seqwarrant.spec.policy import site_policy
from seqwarrant.spec.warrant import RELEASE_MEANING, Release, Signed, Warrant


def run_warrant(project: Project) -> Warrant:
    """The warrant that the results stand under."""
    if not (sha256 := project.history.run_warrant) or not project.history.results:
        raise Refusal("there are no results", "Nothing has been made yet. Run `snakemake` first.")
    return recorded(project, Warrant, sha256)


def draft(
    project: Project, key: Path, yes: bool, meaning: str | None, accept_flags: bool = False
) -> tuple[Release, Verdict]:
    if project.is_running():
        raise Refusal("a run is under way", "Wait for the run to end: see `seqwarrant status`.")
    verdict = verify(project, digest=project.digests)
    if verdict.faults:
        raise Refusal("verification failed", *verdict.faults, "Nothing was released.")
    warrant, history = run_warrant(project), project.history
    if history.run_withdrawn:
        raise Refusal(
            releases.WITHDRAWN,
            f"Nothing was released, because {releases.WITHDRAWN}. Have the plan approved, and run "
            "`snakemake` again: it reuses every result that is still right.",
        )
    policy = warrant.covers.rules
    release = Release.parse(
        {
            "follows": history.head,
            "warrant": history.run_warrant,
            "results": history.results,
            "releaser": signer(key, policy.releasers or policy.approvers, "a releaser"),
            "time": now(),
            "meaning": meaning or RELEASE_MEANING,
            "yes": yes,
            "complete": history.complete,
            "flags": flags.raised(project),
        },
        "the release",
    )
    policies = {str(POLICY): policy} | site_policy()
    if wrong := list(releases.signing_faults(policies, release, warrant)):
        raise Refusal("the signer may not release these results", *wrong)
    if release.flags and not accept_flags:
        raise Refusal(
            "sample identity is flagged",
            *map(str, release.flags),
            "Nothing was released. Correct the sheet and run again, or sign for these flags with "
            "`seqwarrant release --accept-flags`.",
        )
    return release, verdict


def record(project: Project, signed: Signed) -> Path:
    release = opened(signed, Release)
    with project.ledger.locked():
        if release.follows != project.history.head:
            raise Refusal(
                "the ledger grew during the review",
                "Something happened in the project meanwhile. Run `seqwarrant release` again.",
            )
        with recording(project, Release, signed) as path:
            facts = {"release": signed.sha256, "releaser": release.releaser.plain()}
            project.ledger.append("released", **facts)
    return path
