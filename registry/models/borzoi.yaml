name: borzoi
title: Borzoi
version: replicate-0
tasks: [expression]
default_for: [expression]  # It scores each gene.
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
  Borzoi logSED: the log2 fold change, ALT over REF, in a tissue's RNA coverage of a gene's exons
strongest: largest
context: 524288
adapter: seqwarrant.models.tracks.borzoi
environment: borzoi
imports: [borzoi_pytorch, torch]

settings:
  bins: 6144
  step: 32
  tracks:  # Patterns for the descriptions in the maker's table of targets.
    blood: {rna: blood, cage: "blood, adult, pool.*"}
    brain: {rna: brain, cage: "brain, adult, pool.*"}
    colon: {rna: colon, cage: "colon, adult, pool.*"}
    heart: {rna: heart, cage: "heart, adult, pool.*", dnase: "heart .*adult.*"}
    kidney: {rna: kidney, cage: "kidney, adult, pool.*"}
    liver: {rna: liver, cage: "liver, adult, pool.*", dnase: "right lobe of liver .*adult.*"}
    lung: {rna: lung, cage: "lung, adult, pool.*"}
    muscle: {rna: muscle, cage: "skeletal muscle, adult, pool.*"}
    pancreas: {rna: pancreas, cage: "pancreas, adult.*", dnase: ".*pancreas .*adult.*"}
    spleen: {rna: spleen, cage: "spleen, adult, pool.*"}
    testis: {rna: testis, cage: "testis, adult, pool.*"}
    K562: {rna: K562, cage: ".*K562 ENCODE.*", dnase: "K562"}
    HepG2: {rna: HepG2, cage: ".*HepG2 ENCODE.*", dnase: "HepG2"}
    GM12878: {rna: GM12878, cage: ".*GM12878 ENCODE.*", dnase: "GM12878"}

parameters:
  tracks:
    type: boolean
    default: false
    description: Save the predicted coverage of both alleles

weights:
  hub: johahi/borzoi-replicate-0
  files:
    config.json: null
    model.safetensors: null
licence:
  id: CC-BY-4.0
  url: https://creativecommons.org/licenses/by/4.0/

resources:
  mem_mb: 16000
  threads: 2
  gpu: optional

citation: >-
  Linder J, Srivastava D, Yuan H, Agarwal V, Kelley DR. Predicting RNA-seq coverage from DNA
  sequence as a unifying model of gene regulation. Nature Genetics 57, 949-961 (2025).
  doi:10.1038/s41588-024-02053-6
validation: random-weights
checked: Against borzoi-pytorch 0.5.1, on a shrunk Borzoi with the real table of targets
limits:
  - The published weights were never fetched or run.
  - One of the maker's four replicates is used.
  - Only exons within 98,304 bases of the allele are counted.
  - Structural variants, and alleles longer than 65,536 bases, are not scored.
  - It takes minutes an allele on a CPU. That time, and the memory, are estimates.
  - Models of this kind often miss distant enhancers, and can get an effect's sign wrong.
  - A score is a prediction for research, and no evidence of disease.
