# These list alleles for the rule `score`, and gather what it made of them.
wildcard_constraints:
    region=any_of(plan.saturations),


rule list_snvs:
    input:
        reference=rules.reference.output,
    output:
        SNVS,
    log:
        "logs/list_snvs/{region}.log",
    group:
        "reference"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(1000),
        runtime=plan.minutes(5),
    params:
        region=lambda w: plan.saturations[w.region].region,
    shell:
        "seqwarrant step steps.analyses.saturation.snvs --region={params.region:q}"
        " --reference {input.reference[0]} --out {output} 2>&1 | tee {log}"


rule saturate:
    input:
        alleles=SNVS,
        segments=lambda w: plan.segment_files(SCORES, plan.saturations[w.region].score),
    output:
        SATURATION,
    log:
        "logs/saturate/{region}.log",
    group:
        "report"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(4000),
        runtime=plan.minutes(10),
    shell:
        "seqwarrant step steps.scoring.shards.gather --alleles {input.alleles}"
        " --scores {input.segments} --out {output} 2>&1 | tee {log}"


if plan.gwas:

    rule proxies:
        input:
            leads=plan.input(plan.gwas.leads),
            panel=plan.input(plan.gwas.panel),
            reference=rules.reference.output,
        output:
            loci="work/analyses/loci.parquet",
            alleles=PROXIES,
        log:
            "logs/proxies.log",
        conda:
            "../envs/steps.yaml"
        resources:
            mem_mb=plan.memory(2000),
            runtime=plan.minutes(240),
        params:
            r2=plan.gwas.r2,
            window=plan.gwas.window,
        shell:
            "seqwarrant step steps.analyses.gwas.proxies --leads {input.leads}"
            " --panel {input.panel} --reference {input.reference[0]} --r2 {params.r2}"
            " --window {params.window} --loci {output.loci} --alleles {output.alleles}"
            " 2>&1 | tee {log}"

    rule gwas:
        input:
            loci=rules.proxies.output.loci,
            alleles=PROXIES,
            segments=lambda w: [f for s in plan.gwas.scores for f in plan.segment_files(SCORES, s)],
        output:
            parquet=GWAS[0],
            tsv=GWAS[1],
        log:
            "logs/gwas.log",
        group:
            "report"
        conda:
            "../envs/steps.yaml"
        resources:
            mem_mb=plan.memory(4000),
            runtime=plan.minutes(20),
        params:
            names=list(plan.gwas.scores),
            strongest=[plan.cards[name].strongest for name in plan.gwas.scores],
        shell:
            "seqwarrant step steps.analyses.gwas.rank --loci {input.loci} --alleles {input.alleles}"
            " --names {params.names} --strongest {params.strongest} --segments {input.segments}"
            " --parquet {output.parquet} --tsv {output.tsv} 2>&1 | tee {log}"


if plan.compared:

    rule compare:
        input:
            "results/variants.parquet",
        output:
            comparison=COMPARISON[0],
            disagreements=COMPARISON[1],
        log:
            "logs/compare.log",
        group:
            "report"
        conda:
            "../envs/steps.yaml"
        resources:
            mem_mb=plan.memory(4000),
            runtime=plan.minutes(20),
        params:
            layout=plan.compared,
        shell:
            "seqwarrant step steps.analyses.comparison.compare --variants {input}"
            " --layout {params.layout:q} --comparison {output.comparison}"
            " --disagreements {output.disagreements} 2>&1 | tee {log}"
