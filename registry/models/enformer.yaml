name: enformer
title: Enformer
version: official-rough
tasks: [expression]
inputs: [variants]
outputs: [scores, tracks, attribution]
variant_classes: [snv, mnv, indel]
tissue_required: true
tissues:
  blood: [whole blood]
  brain: [cerebral, neural]
  colon: [large intestine, gut]
  heart: [cardiac]
  kidney: [renal]
  liver: [hepatic, hepatocyte]
  lung: [pulmonary]
  muscle: [skeletal muscle]
  pancreas: [pancreatic]
  spleen: []
  testis: [testes]
  K562: [erythroid, leukaemia, leukemia]
  HepG2: [hepatoblastoma]
  GM12878: [lymphoblastoid, LCL, B cell]
description: >-
  Enformer's ALT minus REF in a tissue's CAGE signal, averaged over 114,688 bases about the allele
strongest: largest
context: 196608
adapter: seqwarrant.models.tracks.enformer
environment: enformer
imports: [enformer_pytorch, torch]

settings:
  bins: 896
  step: 128
  tracks:  # Patterns for the descriptions in the maker's table of targets.
    blood: {cage: "blood, adult, pool.*"}
    brain: {cage: "brain, adult, pool.*"}
    colon: {cage: "colon, adult, pool.*"}
    heart: {cage: "heart, adult, pool.*", dnase: "heart .*adult.*"}
    kidney: {cage: "kidney, adult, pool.*"}
    liver: {cage: "liver, adult, pool.*", dnase: "right lobe of liver .*adult.*"}
    lung: {cage: "lung, adult, pool.*"}
    muscle: {cage: "skeletal muscle, adult, pool.*"}
    pancreas: {cage: "pancreas, adult.*", dnase: ".*pancreas .*adult.*"}
    spleen: {cage: "spleen, adult, pool.*"}
    testis: {cage: "testis, adult, pool.*"}
    K562: {cage: ".*K562 ENCODE.*", dnase: "K562"}
    HepG2: {cage: ".*HepG2 ENCODE.*", dnase: "HepG2"}
    GM12878: {cage: ".*GM12878 ENCODE.*", dnase: "GM12878"}

parameters:
  tracks:
    type: boolean
    default: false
    description: Save the predicted coverage of both alleles

weights:
  hub: EleutherAI/enformer-official-rough
  files:
    config.json: null
    pytorch_model.bin: null
    targets_human.txt: null
  elsewhere:
    targets_human.txt: https://raw.githubusercontent.com/calico/basenji/0.5/manuscripts/cross2020/targets_human.txt
licence:
  id: CC-BY-4.0
  url: https://creativecommons.org/licenses/by/4.0/

resources:
  mem_mb: 12000
  threads: 2
  gpu: optional

citation: >-
  Avsec Ž, Agarwal V, Visentin D, et al. Effective gene expression prediction from sequence by
  integrating long-range interactions. Nature Methods 18, 1196-1203 (2021).
  doi:10.1038/s41592-021-01252-x
validation: random-weights
checked: Against enformer-pytorch 0.8.12, on a shrunk Enformer with a made-up table of targets
limits:
  - The published weights and table of targets were never fetched, and the licence is unconfirmed.
  - The tissues' patterns were tried on Borzoi's table of the same experiments, not on Enformer's.
  - The score is for the whole window, and names no gene.
  - Structural variants, and alleles longer than 24,576 bases, are not scored.
  - It takes minutes an allele on a CPU. That time, and the memory, are estimates.
  - Models of this kind often miss distant enhancers, and can get an effect's sign wrong.
  - A score is a prediction for research, and no evidence of disease.
