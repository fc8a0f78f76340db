rule join:
    input:
        alleles=ALLELES,
        consequences=rules.consequences.output,
        annotations=expand(rules.annotate.output, source=plan.sources),
        scores=expand(rules.gather_scores.output, score=plan.scores),
        reference=rules.reference.output,
    output:
        tsv="results/variants.tsv",
        parquet="results/variants.parquet",
        vcf="results/variants.vcf.gz",
        index="results/variants.vcf.gz.tbi",
        dictionary="results/dictionary.tsv",
    log:
        "logs/join.log",
    group:
        # The head node's search comes between the join and the rest of its group.
        "join" if plan.literature_files else "report"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(8000),
        runtime=plan.minutes(60),
    params:
        layout=plan.layout,
    shell:
        "seqwarrant step steps.cohort.join.join --alleles {input.alleles}"
        " --reference {input.reference[0]} --consequences {input.consequences}"
        " --annotations {input.annotations} --scores {input.scores} --layout {params.layout:q}"
        " --parquet {output.parquet} --tsv {output.tsv} --vcf {output.vcf}"
        " --dictionary {output.dictionary} 2>&1 | tee {log}"


rule summary:
    input:
        variants=rules.join.output.parquet,
        dictionary=rules.join.output.dictionary,
        counts=expand(rules.genotypes.output.counts, sample=plan.cohort),
        identity=IDENTITY,
        genes=GENES,
        pgx=plan.pgx_files,
        literature=plan.literature_files,
        analyses=[
            *expand(SATURATION, region=plan.saturations),
            *(COMPARISON if plan.compared else ()),
            *(GWAS[:1] if plan.gwas else ()),
        ],
        predictions=lambda w: [
            f for score in plan.scores for f in plan.segment_files(PREDICTIONS, score)
        ],
    output:
        summary=report(
            "results/summary.html",
            caption="../workflow/report/summary.rst",
            category="Overview",
            labels={"view": "Summary"},
        ),
        sections=[
            report(
                f"results/report/{name}.html",
                caption=f"../workflow/report/{name}.rst",
                category=category,
                labels={"view": label},
            )
            for name, (category, label) in sections(plan).items()
        ],
    log:
        "logs/summary.log",
    group:
        "report"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(2500),
        runtime=plan.minutes(10),
    params:
        warrant=plan.warrant_file,
    shell:
        "seqwarrant step views.results.summary.summary --variants {input.variants} --counts {input.counts}"
        " --dictionary {input.dictionary} --warrant {params.warrant} --out {output.summary}"
        " --identity {input.identity}"
        " --predictions {input.predictions} --genes {input.genes} --analyses {input.analyses}"
        " --literature {input.literature}"
        " --pgx {input.pgx} --sections {output.sections} 2>&1 | tee {log}"
