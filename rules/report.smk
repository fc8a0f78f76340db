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
        dictionary=report(
            "results/dictionary.tsv",
            caption="../workflow/report/dictionary.rst",
            category="Overview",
            labels={"view": "data dictionary"},
        ),
    log:
        "logs/join.log",
    group:
        "report"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(8000),
        runtime=plan.minutes(60),
    params:
        layout=plan.layout,
    shell:
        "{SEQWARRANT} step steps.join.join --alleles {input.alleles} --reference {REFERENCE}"
        " --consequences {input.consequences} --annotations {input.annotations}"
        " --scores {input.scores} --layout {params.layout:q} --parquet {output.parquet}"
        " --tsv {output.tsv} --vcf {output.vcf} --dictionary {output.dictionary} 2>&1 | tee {log}"


rule summary:
    input:
        variants=rules.join.output.parquet,
        dictionary=rules.join.output.dictionary,
        counts=expand(rules.genotypes.output.counts, sample=plan.samples),
    output:
        report(
            "results/summary.html",
            caption="../workflow/report/summary.rst",
            category="Overview",
            labels={"view": "summary"},
        ),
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
        "{SEQWARRANT} step views.summary.summary --variants {input.variants} --counts {input.counts}"
        " --dictionary {input.dictionary} --warrant {params.warrant} --out {output}"
        " 2>&1 | tee {log}"
