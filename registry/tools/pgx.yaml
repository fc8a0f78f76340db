tool_id: pgx
display_name: Star alleles
description: Names star alleles and phenotypes, and quotes CPIC. It is not medical advice.
inputs_schema:
  type: object
  required: [vcf]
  properties:
    vcf: {type: string, format: file, description: "A VCF, gVCF or BCF on GRCh38, with genotypes."}
    genes:
      type: array
      items: {type: string, format: word}
      description: The default is all but CYP2D6.
    absent_is_reference:
      type: boolean
      default: false
      description: The VCF covers the positions that it leaves out.
outputs_schema:
  type: object
  required: [definitions_version, samples, recommendations, total, calls]
  properties:
    definitions_version: {type: string}
    samples: {type: integer}
    recommendations: {type: integer, description: The rows of recommendations.tsv.}
    total: {type: integer, description: The rows of calls.tsv.}
    calls:
      type: array
      maxItems: 100
      items:
        type: object
        required: [sample, gene, status, diplotypes, candidates, phenotypes, uncertainty]
        properties:
          diplotypes: {type: array, maxItems: 100, items: {type: string}}
          candidates: {type: integer, description: How many diplotypes fit.}
fixed:
  definitions: {}
  recommendations: {optional: true}
command: [
  seqwarrant, step, steps.tools.pgx.pgx, --vcf, "{vcf}", --definitions, "{definitions}",
  [--cpic, "{recommendations}"], --genes, ["{genes}"],
  [--absent-is-reference, "{absent_is_reference}"],
  --threads, "{threads}", --result, "{result}",
]
outputs: [calls.tsv, recommendations.tsv]
resources: {cpu: 1, ram_gb: 4, minutes: 30}
