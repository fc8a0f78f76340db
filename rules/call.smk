BCFTOOLS, DEEPVARIANT = plan.called_by("bcftools"), plan.called_by("deepvariant")
CALL_SHARDS = range(plan.estimate.call_shards)
# With one shard, a sample's steps are a chain: one Slurm job spares it two waits in the queue.
UNSHARDED = "sample" if BCFTOOLS and len(CALL_SHARDS) == 1 else None
PROGRAM = plan.input("deepvariant.program")


rule import_vcf:
    input:
        vcf=lambda w: plan.input(plan.samples[w.sample].vcf),
        reference=rules.reference.output,
        regions=REGIONS,
    output:
        vcf="results/calls/{sample}.vcf.gz",
        index="results/calls/{sample}.vcf.gz.tbi",
    log:
        "logs/import_vcf/{sample}.log",
    wildcard_constraints:
        sample=any_of(plan.called_by(None)),
    group:
        "sample"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(2000),
        runtime=plan.minutes(30),
    params:
        column=lambda w: plan.samples[w.sample].vcf_sample or "",
        scrub=lambda w: plan.is_pseudonymised(w.sample),
    shell:
        "seqwarrant step steps.calling.imported.import_vcf --vcf {input.vcf}"
        " --reference {input.reference[0]} --regions {input.regions} --sample {wildcards.sample}"
        " --vcf-sample={params.column:q} --scrub {params.scrub} --out {output.vcf}"
        " 2>&1 | tee {log}"


rule index_reads:
    input:
        reads=lambda w: plan.input(plan.samples[w.sample].reads),
        reference=rules.reference.output,
    output:
        "work/reads/{sample}.index",
    log:
        "logs/index_reads/{sample}.log",
    group:
        UNSHARDED
    conda:
        "../envs/steps.yaml"
    threads: plan.threads(1 if UNSHARDED else 4)  # A group keeps its CPUs to the end.
    resources:
        mem_mb=plan.memory(2000),
        runtime=plan.minutes(120),
    shell:
        "seqwarrant step steps.calling.reads.index --reads {input.reads}"
        " --reference {input.reference[0]} --out {output} --threads {threads} 2>&1 | tee {log}"


rule bcftools:
    input:
        reads=lambda w: plan.input(plan.samples[w.sample].reads),
        index=rules.index_reads.output,
        reference=rules.reference.output,
        regions=REGIONS,
        par=plan.input("par.bed"),
    output:
        "work/calls/{sample}/{shard}.vcf.gz",
    log:
        "logs/bcftools/{sample}/{shard}.log",
    wildcard_constraints:
        sample=any_of(BCFTOOLS),
    group:
        UNSHARDED
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(2000),
        runtime=plan.minutes(180),
    params:
        sex=lambda w: plan.samples[w.sample].sex or "",
        platform=lambda w: plan.samples[w.sample].platform or "",
        shards=len(CALL_SHARDS),
    shell:
        "seqwarrant step steps.calling.call.bcftools --reads {input.reads} --index {input.index}"
        " --reference {input.reference[0]} --regions {input.regions} --par {input.par}"
        " --sample {wildcards.sample} --sex {params.sex} --platform {params.platform}"
        " --shard {wildcards.shard} --shards {params.shards} --vcf {output} 2>&1 | tee {log}"


rule deepvariant:
    input:
        reads=lambda w: plan.input(plan.samples[w.sample].reads),
        index=rules.index_reads.output,
        reference=rules.reference.output,
        regions=REGIONS,
        par=plan.input("par.bed"),
        program=PROGRAM,
    output:
        vcf="work/calls/{sample}/{shard}.vcf.gz",
        gvcf="work/calls/{sample}/{shard}.g.vcf.gz",
    log:
        "logs/deepvariant/{sample}/{shard}.log",
    wildcard_constraints:
        sample=any_of(DEEPVARIANT),
    conda:
        "../envs/steps.yaml"
    threads: plan.threads(16)
    resources:
        mem_mb=plan.memory(48000),
        runtime=plan.minutes(240),
        gpu=0,
    params:
        sex=lambda w: plan.samples[w.sample].sex or "",
        platform=lambda w: plan.samples[w.sample].platform,
        shards=len(CALL_SHARDS),
        image=PROGRAM if plan.call.image else "",
        conda=PROGRAM if plan.call.conda else "",
        module=plan.call.module or "",
    shell:
        "seqwarrant step steps.calling.deepvariant.call --reads {input.reads} --index {input.index}"
        " --reference {input.reference[0]} --regions {input.regions} --par {input.par}"
        " --sample {wildcards.sample} --sex {params.sex} --platform {params.platform}"
        " --shard {wildcards.shard} --shards {params.shards} --image {params.image}"
        " --conda {params.conda} --module {params.module:q} --gpus {resources.gpu}"
        " --expected {input.program} --threads {threads} --vcf {output.vcf} --gvcf {output.gvcf}"
        " 2>&1 | tee {log}"


rule gather_calls:
    input:
        shards=expand("work/calls/{{sample}}/{shard}.vcf.gz", shard=CALL_SHARDS),
        reference=rules.reference.output,
    output:
        vcf="results/calls/{sample}.vcf.gz",
        index="results/calls/{sample}.vcf.gz.tbi",
    log:
        "logs/gather_calls/{sample}.log",
    wildcard_constraints:
        sample=any_of(BCFTOOLS + DEEPVARIANT),
    group:
        "sample"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(2000),
        runtime=plan.minutes(30),
    shell:
        "seqwarrant step steps.calling.call.gather --shards {input.shards}"
        " --reference {input.reference[0]} --out {output.vcf} 2>&1 | tee {log}"


use rule gather_calls as gather_gvcf with:
    input:
        shards=expand("work/calls/{{sample}}/{shard}.g.vcf.gz", shard=CALL_SHARDS),
        reference=rules.reference.output,
    output:
        vcf="results/calls/{sample}.g.vcf.gz",
        index="results/calls/{sample}.g.vcf.gz.tbi",
    log:
        "logs/gather_gvcf/{sample}.log",
    wildcard_constraints:
        sample=any_of(DEEPVARIANT),
