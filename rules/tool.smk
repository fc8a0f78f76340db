rule tool:
    """The one job of a plan of tools. Its command is the card's, in the frozen plan."""
    input:
        plan.inputs,
    output:
        plan.targets,
    log:
        "logs/tool.log",
    conda:
        plan.environment
    threads: plan.asked["threads"]
    resources:
        mem_mb=plan.asked["mem_mb"],
        runtime=plan.asked["runtime"],
        gpu=plan.asked["gpu"] or None,
    params:
        run=plan.covers.digest,
    shell:
        'seqwarrant step steps.tools.command.run --plan "$SEQWARRANT_FROZEN_PLAN" --inputs {input}'
        " --out results --built ../../work/built --threads {threads} 2>&1 | tee {log}"
