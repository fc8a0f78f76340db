wildcard_constraints:
    score=any_of(plan.scores),
    segment=r"\w+\.\d+\.\d+",


for score, entry in plan.scores.items():

    rule:
        name:
            f"split_{score}"
        input:
            alleles=ALLELES,
            extra=plan.extra_alleles(score),
            genes=GENES,
            site_model=plan.site_model(score),
            scored=lambda w, score=score: plan.segment_files(SCORES, score, current=False),
            consequences=(
                rules.consequences.output if entry.only.genes or entry.only.consequences else []
            ),
            annotations=expand(rules.annotate.output, source=plan.frequency_sources(score)),
        output:
            left_out=f"work/scores/{score}/left-out.parquet",
            shards=[f"work/scores/{score}/{n}.parquet" for n in range(plan.segments[score].shards)],
        log:
            f"logs/split/{score}.log",
        group:
            None if plan.frequencies(score) else "cohort"
        conda:
            "../envs/steps.yaml"
        resources:
            mem_mb=plan.memory(2500),
            runtime=plan.minutes(20),
        params:
            model=entry.model,
            parameters=plan.parameters(score),
            setup=plan.segments[score].setup,  # A changed card or adapter may want other alleles.
            only=entry.only.model_dump_json(),
            frequencies=plan.frequencies(score),
        shell:
            "seqwarrant step steps.scoring.shards.split --alleles {input.alleles}"
            " --genes {input.genes} --model {params.model} --parameters {params.parameters:q}"
            " --scored {input.scored} --only {params.only:q} --consequences {input.consequences}"
            " --annotations {input.annotations} --frequencies {params.frequencies}"
            " --extra {input.extra} --left-out {output.left_out} --shards {output.shards} 2>&1 | tee {log}"


rule score:
    input:
        alleles=lambda w: f"work/scores/{w.score}/{plan.segments[w.score].shard(w.segment)}.parquet",
        reference=rules.reference.output,
        genes=GENES,
        weights=lambda w: plan.weights(w.score),
        site_model=lambda w: plan.site_model(w.score),
    output:
        scores=SCORES,
        predictions=PREDICTIONS,
    log:
        "logs/score/{score}/{segment}.log",
    conda:
        lambda w: devices.environment(workflow, rules.score.rule.name, plan.cards[w.score])
    threads: lambda w: plan.threads(plan.cards[w.score].resources.threads)
    resources:
        mem_mb=lambda w, attempt: plan.memory(plan.cards[w.score].resources.mem_mb)(w, attempt),
        runtime=plan.minutes(180),
        gpu=lambda w: devices.own_gpus(plan.cards[w.score]),
        device=lambda w: devices.own_device(plan.cards[w.score]),
    params:
        model=lambda w: plan.scores[w.score].model,
        parameters=lambda w: plan.parameters(w.score),
        weights=lambda w: plan.weights(w.score) or os.devnull,
    shell:
        "seqwarrant score --model {params.model} -I {input.alleles} -O {output.scores}"
        " -R {input.reference[0]} -A {input.genes} --parameters {params.parameters:q}"
        " --weights {params.weights} --predictions {output.predictions} --threads {threads}"
        " --device {resources.device:q} 2>&1 | tee {log}"


devices.spare_gpus(workflow, rules.score.rule.name, lambda w: plan.cards[w.score])


rule gather_scores:
    input:
        alleles=ALLELES,
        left_out="work/scores/{score}/left-out.parquet",
        segments=lambda w: plan.segment_files(SCORES, w.score),
    output:
        "results/scores/{score}.parquet",
    log:
        "logs/gather_scores/{score}.log",
    group:
        "report"
    conda:
        "../envs/steps.yaml"
    resources:
        mem_mb=plan.memory(4000),
        runtime=plan.minutes(20),
    shell:
        "seqwarrant step steps.scoring.shards.gather --alleles {input.alleles}"
        " --scores {input.left_out} {input.segments} --out {output} 2>&1 | tee {log}"
