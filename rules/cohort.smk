ALLELES = "work/alleles.parquet"


rule genotypes:
    input:
        calls="results/calls/{sample}.vcf.gz",
        reference=rules.reference.output,
        regions=REGIONS,
    output:
        genotypes="work/genotypes/{sample}.parquet",
        counts=COUNTS,
    log:
        "logs/genotypes/{sample}.log",
    group:
        "sample"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(2500),
        runtime=plan.minutes(20),
    shell:
        "seqwarrant step steps.cohort.genotypes.genotypes --calls {input.calls}"
        " --reference {input.reference[0]} --regions {input.regions} --sample {wildcards.sample}"
        " --out {output.genotypes} --counts {output.counts} 2>&1 | tee {log}"


rule merge:
    input:
        samples=expand(rules.genotypes.output.genotypes, sample=plan.cohort),
        reference=rules.reference.output,
    output:
        alleles=ALLELES,
        genotypes="results/genotypes.parquet",
    log:
        "logs/merge.log",
    group:
        "cohort"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(8000),
        runtime=plan.minutes(60),
    shell:
        "seqwarrant step steps.cohort.merge.merge --samples {input.samples}"
        " --reference {input.reference[0]} --alleles {output.alleles}"
        " --genotypes {output.genotypes} 2>&1 | tee {log}"
