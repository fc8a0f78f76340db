name: chrombpnet-k562
title: ChromBPNet K562
family: chrombpnet
version: encff574ylk
tissues:
  K562: [blood, erythroid, myeloid, leukaemia, leukemia]
description: >-
  ChromBPNet log2 fold change, ALT over REF, in DNase accessibility of K562 cells within 500 bases
tasks: [accessibility]
inputs: [variants]
outputs: [scores, tracks, attribution]
variant_classes: [snv, mnv, indel]
strongest: largest
context: 2114
adapter: seqwarrant.models.tracks.chrombpnet
environment: chrombpnet
imports: [bpnetlite, torch]

parameters:
  tracks:
    type: boolean
    default: false
    description: Save the predicted coverage of both alleles

weights:
  url: https://www.encodeproject.org/files/ENCFF574YLK/@@download/{file}
  files:
    ENCFF574YLK.tar.gz: null
  converter: seqwarrant.models.tracks.archives:chrombpnet
licence:
  id: LicenseRef-ENCODE
  url: https://www.encodeproject.org/help/citing-encode/

resources:
  mem_mb: 4000
  threads: 4
  gpu: optional

citation: >-
  Pampari A, Shcherbina A, Kvon EZ, et al. ChromBPNet: bias factorized, base-resolution deep
  learning models of chromatin accessibility reveal cis-regulatory sequence syntax, transcription
  factor footprints and regulatory variants. bioRxiv (2024). doi:10.1101/2024.12.25.630221
validation: random-weights
checked: >-
  Against bpnet-lite 1.1.0, on five small random folds in ChromBPNet's file format, and on the
  outputs of its trained tutorial BPNet. ENCODE's weights were never run.
limits:
  - The accession, its address and the licence of the weights are not confirmed with ENCODE.
  - One cell line, which is not the tissue that it came from.
  - The score means little where REF and ALT are both closed. See ref_counts and alt_counts.
  - Structural variants, and alleles longer than 264 bases, are not scored.
  - A score is a prediction for research, and no evidence of disease.
