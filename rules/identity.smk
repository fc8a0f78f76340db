rule diploid_x:
    input:
        reads=lambda w: plan.input(plan.samples[w.sample].reads),
        index=rules.index_reads.output,
        reference=rules.reference.output,
        genes=GENES,
        regions=REGIONS,
    output:
        "work/diploid_x/{sample}.parquet",
    log:
        "logs/diploid_x/{sample}.log",
    group:
        UNSHARDED
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(2000),
        runtime=plan.minutes(30),
    params:
        platform=lambda w: plan.samples[w.sample].platform or "",
    shell:
        "seqwarrant step steps.identity.diploid.diploid_x --reads {input.reads}"
        " --index {input.index} --reference {input.reference[0]} --genes {input.genes}"
        " --regions {input.regions} --platform {params.platform} --out {output} 2>&1 | tee {log}"


rule identity:
    input:
        genotypes=expand(rules.genotypes.output.genotypes, sample=plan.cohort),
        diploid_x=expand(rules.diploid_x.output, sample=plan.called_as_male),
        reference=rules.reference.output,
        genes=GENES,
        par=plan.input("par.bed"),
    output:
        identity=IDENTITY,
        fingerprints=FINGERPRINTS,
    log:
        "logs/identity.log",
    group:
        "cohort"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(4000),
        runtime=plan.minutes(60),
    params:
        sexes=[sample.sex or "unknown" for sample in plan.cohort.values()],
        people=plan.people,
    shell:
        "seqwarrant step steps.identity.check.identity --genotypes {input.genotypes}"
        " --diploid-x {input.diploid_x}"
        " --sexes {params.sexes} --people {params.people} --reference {input.reference[0]}"
        " --genes {input.genes} --par {input.par} --out {output.identity}"
        " --fingerprints {output.fingerprints} 2>&1 | tee {log}"
