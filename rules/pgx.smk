DEFINITIONS = plan.input(plan.pgx.definitions)
PGX_GENES = list(plan.pgx.genes or ())


rule pgx_from_calls:
    input:
        calls=lambda w: plan.fullest_calls(w.sample),
        index=lambda w: f"{plan.fullest_calls(w.sample)}.tbi",
        reference=rules.reference.output,
        regions=REGIONS,
        definitions=DEFINITIONS,
    output:
        "work/pgx/{sample}.vcf.gz",
    log:
        "logs/pgx_from_calls/{sample}.log",
    wildcard_constraints:
        sample=any_of(plan.called_by(None) + DEEPVARIANT),
    group:
        "sample"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(1000),
        runtime=plan.minutes(5),
    params:
        genes=PGX_GENES,
        min_depth=plan.pgx.min_depth,
    shell:
        "seqwarrant step steps.calling.defining.from_calls --calls {input.calls}"
        " --reference {input.reference[0]} --regions {input.regions} --sample {wildcards.sample}"
        " --definitions {input.definitions} --genes {params.genes} --min-depth {params.min_depth}"
        " --out {output} 2>&1 | tee {log}"


rule pgx_from_reads:
    input:
        reads=lambda w: plan.input(plan.samples[w.sample].reads),
        index=rules.index_reads.output,
        reference=rules.reference.output,
        regions=REGIONS,
        par=plan.input("par.bed"),
        definitions=DEFINITIONS,
    output:
        "work/pgx/{sample}.vcf.gz",
    log:
        "logs/pgx_from_reads/{sample}.log",
    wildcard_constraints:
        sample=any_of(BCFTOOLS),
    group:
        "sample"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(2000),
        runtime=plan.minutes(30),
    params:
        genes=PGX_GENES,
        min_depth=plan.pgx.min_depth,
        sex=lambda w: plan.samples[w.sample].sex or "",
        platform=lambda w: plan.samples[w.sample].platform or "",
    shell:
        "seqwarrant step steps.calling.defining.from_reads --reads {input.reads}"
        " --index {input.index} --reference {input.reference[0]} --regions {input.regions}"
        " --par {input.par} --sample {wildcards.sample} --sex {params.sex}"
        " --platform {params.platform} --definitions {input.definitions} --genes {params.genes}"
        " --min-depth {params.min_depth} --out {output} 2>&1 | tee {log}"


rule pgx:
    input:
        variants="work/pgx/{sample}.vcf.gz",
        definitions=DEFINITIONS,
        cpic=plan.input(plan.pgx.recommendations),
    output:
        PGX,
    log:
        "logs/pgx/{sample}.log",
    group:
        "sample"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(1000),
        runtime=plan.minutes(5),
    params:
        genes=PGX_GENES,
        covered=lambda w: plan.pgx.absent == "reference" and bool(plan.samples[w.sample].vcf),
    shell:
        "seqwarrant step steps.pgx.report.report --variants {input.variants}"
        " --sample {wildcards.sample} --definitions {input.definitions} --cpic {input.cpic}"
        " --genes {params.genes} --absent-is-reference {params.covered} --out {output}"
        " 2>&1 | tee {log}"


rule pgx_table:
    input:
        plan.pgx_files,
    output:
        PGX_TABLE,
    log:
        "logs/pgx_table.log",
    group:
        "report"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(2000),
        runtime=plan.minutes(10),
    shell:
        "seqwarrant step steps.pgx.table.table --samples {input} --out {output} 2>&1 | tee {log}"
