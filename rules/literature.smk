# A cluster's nodes often have no network.
rule literature:
    input:
        variants="results/variants.parquet",
        pgx=plan.pgx_files,
    output:
        LITERATURE,
    log:
        "logs/literature.log",
    localrule: True
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(1000),
        runtime=plan.minutes(60),
    params:
        samples=list(plan.cohort),
        searches=plan.searches,
    shell:
        "seqwarrant step steps.literature.search.literature --variants {input.variants}"
        " --samples {params.samples} --pgx {input.pgx} --searches {params.searches:q}"
        " --out {output} 2>&1 | tee {log}"
