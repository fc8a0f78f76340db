tool_id: annotate
display_name: Annotate variants
description: Adds consequences to variants, and fields of one of the service's sources.
inputs_schema:
  type: object
  oneOf: [{required: [vcf]}, {required: [variants]}]
  properties:
    vcf: {type: string, format: file, description: A VCF or BCF. Give this or `variants`.}
    variants:
      type: string
      minLength: 1
      maxLength: 30000
      description: Variants such as chr20:1000:A>G, one on each line.
    source: {type: string, format: fixed, description: A source's name.}
    fields:
      type: array
      items: {type: string, format: word}
      description: The source's INFO keys, or ID. The default is ID and, if it has one, AF.
outputs_schema:
  type: object
  required: [alleles, total, annotations]
  properties:
    alleles: {type: integer}
    total: {type: integer, description: The rows of annotations.tsv.}
    annotations:
      type: array
      maxItems: 100
      description: The first rows. A source's field is SOURCE_FIELD, and null for an allele that it lacks.
      items: {type: object, required: [chrom, pos, ref, alt, gene, consequence, impact]}
fixed:
  reference:
    build: [seqwarrant, step, steps.prepare.reference, --fasta, "{source}", --out, "{out}/genome.fa"]
  genes: {}
  source: {optional: true}
command: [
  seqwarrant, step, steps.tools.annotate.annotate, [--vcf, "{vcf}"], [--variants, "{variants}"],
  [--source, "{source}", --name, "{source.name}"], --fields, ["{fields}"],
  --reference, "{reference}/genome.fa", --genes, "{genes}",
  --threads, "{threads}", --result, "{result}",
]
outputs: [annotations.tsv]
resources: {cpu: 1, ram_gb: 4, minutes: 30}
