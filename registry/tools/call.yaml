tool_id: call
display_name: Call variants
description: Calls one sample's small variants from aligned reads, with bcftools.
inputs_schema:
  type: object
  required: [reads]
  properties:
    reads: {type: string, format: file, description: A sorted BAM or CRAM on the service's reference.}
    regions:
      type: array
      items: {type: string, format: word}
      description: Such as chr20 or chr20:1000-2000, counted from 1. The default is everything.
    sex: {enum: [female, male], description: A male's X and Y are called as haploid.}
    platform: {enum: [wgs, wes, pacbio, ont, hybrid, masseq]}
outputs_schema:
  type: object
  required: [caller, total, passed, calls]
  properties:
    caller: {const: bcftools}
    total: {type: integer, description: The records of calls.vcf.gz.}
    passed: {type: integer, description: Those whose filter is PASS.}
    calls:
      type: array
      maxItems: 100
      items: {type: object, required: [chrom, pos, ref, alt, qual, filter, genotype]}
fixed:
  reference:
    build: [seqwarrant, step, steps.prepare.reference, --fasta, "{source}", --out, "{out}/genome.fa"]
command: [
  seqwarrant, step, steps.tools.call.call, --reads, "{reads}", --reference, "{reference}/genome.fa",
  --regions, ["{regions}"], [--sex, "{sex}"], [--platform, "{platform}"],
  --threads, "{threads}", --result, "{result}",
]
outputs: [calls.vcf.gz, calls.vcf.gz.tbi]
resources: {cpu: 1, ram_gb: 2, minutes: 180}
