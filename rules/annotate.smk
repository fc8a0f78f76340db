rule consequences:
    input:
        alleles=ALLELES,
        reference=rules.reference.output,
        genes=GENES,
    output:
        "results/annotations/consequences.parquet",
    log:
        "logs/consequences.log",
    group:
        "cohort"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(4000),
        runtime=plan.minutes(60),
    shell:
        "seqwarrant step steps.annotation.consequences.consequences --alleles {input.alleles}"
        " --reference {input.reference[0]} --genes {input.genes} --out {output} 2>&1 | tee {log}"


rule annotate:
    input:
        alleles=ALLELES,
        reference=rules.reference.output,
        vcf=lambda w: plan.input(plan.sources[w.source].vcf),
    output:
        "results/annotations/sources/{source}.parquet",
    log:
        "logs/annotate/{source}.log",
    wildcard_constraints:
        source=any_of(plan.sources),
    conda:
        "../envs/steps.yaml"
    threads: plan.threads(2)
    resources:
        mem_mb=plan.memory(4000),
        runtime=plan.minutes(240),
    params:
        fields=lambda w: plan.fields(w.source),
    shell:
        "seqwarrant annotate -I {input.alleles} -O {output} -R {input.reference[0]}"
        " --store work/stores --source {wildcards.source}={input.vcf}:{params.fields}"
        " --threads {threads} 2>&1 | tee {log}"
