name: spliceai
title: SpliceAI
version: 1.3.1
tasks: [splicing]
inputs: [variants]
outputs: [scores, tracks, attribution]
variant_classes: [snv, mnv, indel]
description: >-
  SpliceAI delta score, 0 to 1: the largest predicted gain or loss of a splice acceptor or donor
  near the allele
threshold: 0.5
range: [0, 1]
context: 10001
adapter: seqwarrant.models.splicing.spliceai
environment: splicing

parameters:
  distance:
    type: integer
    default: 50
    minimum: 1
    maximum: 4999
    description: How far from the allele a gained or lost site may lie
  mask:
    type: boolean
    default: false
    description: Zero a gain at the nearest exon boundary, and a loss anywhere else

weights:
  requirement: spliceai==1.3.1
  files:
    spliceai-1.3.1-py2.py3-none-any.whl: 63c633b8de6803d4ffb613e6ef62f1a896fec9fc13245c0f000ff7adea279776
  converter: seqwarrant.models.splicing.convert:spliceai
licence:
  id: CC-BY-NC-4.0
  url: https://creativecommons.org/licenses/by-nc/4.0/
  non_commercial: true

resources:
  mem_mb: 2000
  threads: 4
  gpu: optional

citation: >-
  Jaganathan K et al. Predicting splicing from primary sequence with deep learning.
  Cell 176, 535-548 (2019). doi:10.1016/j.cell.2018.12.015
validation: reference
checked: Against the scores and probabilities of spliceai 1.3.1
limits:
  - Human genes only, and no tissue is told apart.
  - An allele is scored alone on the reference, in one transcript of each gene that holds it.
  - Structural variants, and alleles whose REF is longer than twice the distance, are not scored.
  - A score is a prediction for research, and no evidence of disease.
