from seqwarrant.cli.output import Json, print_json, print_table


def check(as_json: Json = False) -> None:
    """Report every problem of the plan, policy and inputs, or else the jobs and their cost."""
    from seqwarrant.governance.plans.proposal import examine
    from seqwarrant.governance.project import Project
    from seqwarrant.governance.refusal import Refusal
    from seqwarrant.governance.signing import warrants
    from seqwarrant.governance.standing.templates import filler
    from seqwarrant.runner.projects.launcher import jobs_to_run
    from seqwarrant.views.record.plan import cost, describe

    project = Project()
    proposal = examine(project, to_run=True)
    jobs = jobs_to_run(project.root) if proposal.covers.samples else {}
    try:
        warrants.current(project, proposal)
        refusal = None
    except Refusal as error:
        refusal = str(error)
    if as_json:
        print_json(
            {
                "ok": True,
                "problems": [],
                "notes": proposal.findings.notes,
                "digest": proposal.covers.digest,
                "approved": refusal is None,
                "jobs": jobs,
                "estimate": proposal.estimate.plain(),
            }
        )
        return
    steps = ", ".join(f"{step} {count}" for step, count in jobs.items())
    print_table(
        None,
        [
            *describe(proposal.covers),
            ("Jobs to run", f"{sum(jobs.values()):,}: {steps}" if jobs else "none"),
            ("Cost", cost(proposal.estimate)),
            *(("Note", note) for note in proposal.findings.notes),
        ],
    )
    then = "snakemake" if proposal.covers.samples else filler(proposal.covers)
    print(f"\nNo problems found. {refusal or f'The plan is approved: run {then}.'}")
