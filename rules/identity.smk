rule identity:
    input:
        genotypes=expand(rules.genotypes.output.genotypes, sample=plan.samples),
        reference=rules.reference.output,
        genes=GENES,
        par=plan.input("par.bed"),
    output:
        identity=plan.identity_file,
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
        sexes=[sample.sex or "unknown" for sample in plan.samples.values()],
        people=plan.people,
    shell:
        "seqwarrant step steps.identity.check.identity --genotypes {input.genotypes}"
        " --sexes {params.sexes} --people {params.people} --reference {input.reference[0]}"
        " --genes {input.genes} --par {input.par} --out {output.identity}"
        " --fingerprints {output.fingerprints} 2>&1 | tee {log}"
