rule twins:
    input:
        variants=rules.join.output.parquet,
        dictionary=rules.join.output.dictionary,
        genotypes=rules.merge.output.genotypes,
        counts=expand(rules.genotypes.output.counts, sample=plan.samples),
        identity=IDENTITY,
        pgx=plan.pgx_files,
        literature=plan.literature_files,
        calls=[plan.fullest_calls(name) for name in plan.dated],
        carried=expand(rules.genotypes.output.genotypes, sample=plan.dated),
    output:
        records=plan.twin_files,
        pages=expand(TWIN_PAGE, sample=plan.samples),
    log:
        "logs/twins.log",
    group:
        "report"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(4000),
        runtime=plan.minutes(20 + 2 * len(plan.dated)),
    params:
        warrant=plan.warrant_file,
        approval=plan.approval.model_dump_json() if plan.approval else "",
    shell:
        "seqwarrant step views.twins.make.twins --variants {input.variants}"
        " --dictionary {input.dictionary} --genotypes {input.genotypes} --counts {input.counts}"
        " --identity {input.identity} --pgx {input.pgx} --literature {input.literature}"
        " --calls {input.calls} --carried {input.carried} --warrant {params.warrant}"
        " --approval {params.approval:q} --out {output.records} 2>&1 | tee {log}"
