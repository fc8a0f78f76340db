name: ci-spliceai
title: CI-SpliceAI
version: 1.2.2
tasks: [splicing]
default_for: [splicing]  # Its licence allows any use.
inputs: [variants]
outputs: [scores, tracks, attribution]
variant_classes: [snv, mnv, indel]
description: >-
  CI-SpliceAI delta score, 0 to 1: the largest predicted gain or loss of a splice acceptor or donor
  near the allele
threshold: 0.5
range: [0, 1]
context: 10001
adapter: seqwarrant.models.splicing.ci_spliceai
environment: splicing

parameters:
  distance:
    type: integer
    default: 1000
    minimum: 1
    maximum: 5000
    description: How far from the allele a gained or lost site may lie
  mask:
    type: boolean
    default: false
    description: Count only gains away from the gene's known sites, and losses at them
  intergenic:
    type: boolean
    default: true
    description: Score an allele outside every gene, on both strands

weights:
  requirement: cispliceai==1.2.2
  files:
    cispliceai-1.2.2-py3-none-any.whl: def1db5358848a19533fd387e0620fc0df79784b9e6e1cba1a045ad6678e1da7
  converter: seqwarrant.models.splicing.convert:ci_spliceai
licence:
  id: CC-BY-4.0
  url: https://creativecommons.org/licenses/by/4.0/

resources:
  mem_mb: 2000
  threads: 4
  gpu: optional

citation: >-
  Strauch Y, Lord J, Niranjan M, Baralle D. CI-SpliceAI: improving machine learning predictions of
  disease causing splicing variants using curated alternative splice sites.
  PLoS ONE 17, e0269159 (2022). doi:10.1371/journal.pone.0269159
validation: reference
checked: Against the scores of cispliceai 1.2.2
limits:
  - Human genes only, and no tissue is told apart.
  - An allele is scored alone on the reference, with all of a gene's transcripts taken together.
  - Structural variants, and alleles longer than 10,000 bases, are not scored.
  - A score is a prediction for research, and no evidence of disease.
