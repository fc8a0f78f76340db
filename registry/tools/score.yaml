tool_id: score
display_name: Score variants
description: Runs one of the service's models over variants. A score is a prediction.
inputs_schema:
  type: object
  required: [model]
  oneOf: [{required: [vcf]}, {required: [variants]}]
  properties:
    model: {type: string, format: model}
    parameters:
      type: string
      maxLength: 2000
      description: The model's parameters, as JSON. The defaults are its card's.
    vcf: {type: string, format: file, description: A VCF or BCF. Give this or `variants`.}
    variants:
      type: string
      minLength: 1
      maxLength: 30000
      description: Variants such as chr20:1000:A>G, one on each line.
outputs_schema:
  type: object
  required: [model, version, parameters, alleles, total, scores]
  properties:
    model: {type: string}
    version: {type: string}
    parameters: {type: object}
    alleles:
      type: object
      additionalProperties: {type: integer}
      description: How many have each status.
    total: {type: integer, description: "Rows of an allele and a gene, in all."}
    scores:
      type: array
      maxItems: 100
      description: The first rows, in the genome's order.
      items:
        type: object
        required: [chrom, pos, ref, alt, gene, score, status]
        properties:
          score: {type: [number, "null"]}
          status: {type: string, description: "scored, or why not."}
fixed:
  reference:
    build: [seqwarrant, step, steps.prepare.reference, --fasta, "{source}", --out, "{out}/genome.fa"]
  genes: {}
command: [
  seqwarrant, step, steps.tools.score.score, --model, "{model}", [--parameters, "{parameters}"],
  [--vcf, "{vcf}"], [--variants, "{variants}"], --reference, "{reference}/genome.fa",
  --genes, "{genes}", --threads, "{threads}", --device, "{device}", --result, "{result}",
]
outputs: [scores.tsv, predictions.parquet]
resources: {cpu: 1, ram_gb: 4, minutes: 60}
max_resources: {cpu: 32, ram_gb: 128, gpu: 1, minutes: 1440}
