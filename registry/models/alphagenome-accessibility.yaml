based_on: alphagenome
name: alphagenome-accessibility
tasks: [accessibility]
description: >-
  AlphaGenome's log2 fold change of DNase-seq signal over 501 bases around the allele: below 0 the
  allele closes chromatin

tissues:
  GM12878: [blood, lymphoblastoid, B cell]
  H1: [stem cell, embryonic stem cell]
  HepG2: [liver]
  IMR-90: [lung, fibroblast]
  K562: [blood, erythroid]
settings:
  terms:
    GM12878: [EFO:0002784]
    H1: [EFO:0003042]
    HepG2: [EFO:0001187]
    IMR-90: [EFO:0001196]
    K562: [EFO:0002067]
