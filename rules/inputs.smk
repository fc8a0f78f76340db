REFERENCE = "work/reference/genome.fa"
GENES = "work/reference/genes.parquet"
REGIONS = plan.input("regions.bed")


wildcard_constraints:
    sample=any_of(plan.samples),
    shard=r"\d+",


rule pin:
    """Hash all of a large input, which the warrant binds by sampled blocks."""
    input:
        "work/inputs/{large}",
    output:
        link="work/pinned/{large}",
        measured="work/pinned/{large}.json",
    log:
        "logs/pin/{large}.log",
    wildcard_constraints:
        large=any_of(plan.large_inputs),
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(1000),
        runtime=plan.minutes(120),
    shell:
        "seqwarrant step storage.links.pin --file {input} --out {output.link}"
        " --measured {output.measured} 2>&1 | tee {log}"


rule reference:
    input:
        plan.input("reference.fasta"),
    output:
        fasta=REFERENCE,
        index=f"{REFERENCE}.fai",
    log:
        "logs/reference.log",
    group:
        "reference"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(2000),
        runtime=plan.minutes(20),
    shell:
        "seqwarrant step steps.prepare.reference --fasta {input} --out {output.fasta}"
        " 2>&1 | tee {log}"


rule genes:
    input:
        genes=plan.input("reference.genes"),
        reference=rules.reference.output,
    output:
        GENES,
    log:
        "logs/genes.log",
    group:
        "reference"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(4000),
        runtime=plan.minutes(10),
    shell:
        "seqwarrant step steps.prepare.genes --genes {input.genes} --reference {input.reference[0]}"
        " --out {output} 2>&1 | tee {log}"
