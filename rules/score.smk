SCORE_SHARDS = range(max(plan.estimate.score_shards.values(), default=1))


wildcard_constraints:
    score=any_of(plan.scores),


rule split_alleles:
    input:
        alleles=ALLELES,
        genes=GENES,
    output:
        expand("work/scores/{{score}}/{shard}.alleles.parquet", shard=SCORE_SHARDS),
    log:
        "logs/split_alleles/{score}.log",
    group:
        "cohort"
    conda:
        "../envs/splicing.yaml"
    resources:
        mem_mb=plan.memory(2500),
        runtime=plan.minutes(10),
    params:
        model=lambda w: plan.scores[w.score].model,
        parameters=lambda w: plan.parameters(w.score),
    shell:
        "seqwarrant step steps.scoring.shards.split --alleles {input.alleles} --genes {input.genes}"
        " --model {params.model} --parameters {params.parameters:q} --shards {output}"
        " 2>&1 | tee {log}"


rule score:
    input:
        alleles="work/scores/{score}/{shard}.alleles.parquet",
        reference=rules.reference.output,
        genes=GENES,
        weights=lambda w: plan.weights(w.score),
    output:
        scores="work/scores/{score}/{shard}.scores.parquet",
        predictions="results/predictions/{score}/{shard}.parquet",
    log:
        "logs/score/{score}/{shard}.log",
    conda:
        lambda w: f"../envs/{plan.cards[w.score].environment}.yaml"
    threads: lambda w: plan.threads(plan.cards[w.score].resources.threads)
    resources:
        mem_mb=lambda w, attempt: plan.memory(plan.cards[w.score].resources.mem_mb)(w, attempt),
        runtime=plan.minutes(180),
    params:
        model=lambda w: plan.scores[w.score].model,
        parameters=lambda w: plan.parameters(w.score),
        adapter=lambda w: plan.adapter_digest(w.score),
    shell:
        "seqwarrant score --model {params.model} -I {input.alleles} -O {output.scores}"
        " -R {input.reference[0]} -A {input.genes} --parameters {params.parameters:q}"
        " --weights {input.weights} --predictions {output.predictions} --threads {threads}"
        " 2>&1 | tee {log}"


rule gather_scores:
    input:
        alleles=ALLELES,
        scores=expand("work/scores/{{score}}/{shard}.scores.parquet", shard=SCORE_SHARDS),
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
        " --scores {input.scores} --out {output} 2>&1 | tee {log}"
