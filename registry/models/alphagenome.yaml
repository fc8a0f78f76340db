name: alphagenome
title: AlphaGenome
version: 0.10.0  # The SDK's.
tasks: [expression]
inputs: [variants]
outputs: [scores, tracks, attribution]
variant_classes: [snv, mnv, indel]
description: >-
  AlphaGenome's log fold change of RNA-seq coverage over the gene's exons, averaged over the
  tissue's tracks: below 0 the allele lowers expression
strongest: largest
context: 1048576
adapter: seqwarrant.models.alphagenome.adapter
environment: alphagenome
imports: [alphagenome, grpc]
hosted: true
address: https://gdmscience.googleapis.com:443
variables: [ALPHAGENOME_API_KEY]

tissue_required: true
tissues:
  adipose: [fat]
  blood: [whole blood]
  brain: [cortex]
  colon: [gut, large intestine]
  heart: [left ventricle]
  kidney: []
  liver: []
  lung: []
  muscle: [skeletal muscle]
  pancreas: []
  skin: []
  testis: []
settings:
  terms:  # Those of GTEx's tracks.
    adipose: [UBERON:0002190, UBERON:0010414]
    blood: [UBERON:0013756]
    brain: [UBERON:0001870, UBERON:0009834]
    colon: [UBERON:0001157, UBERON:0001159]
    heart: [UBERON:0006566, UBERON:0006631]
    kidney: [UBERON:0001225]
    liver: [UBERON:0001114]
    lung: [UBERON:0008952]
    muscle: [UBERON:0011907]
    pancreas: [UBERON:0001150]
    skin: [UBERON:0004264, UBERON:0036149]
    testis: [UBERON:0000473]

parameters:
  tracks:
    type: boolean
    default: false
    description: Save the tissue's track for REF and ALT, at a second request for each allele

licence:
  id: LicenseRef-AlphaGenome-Terms
  url: https://alphagenome.google/terms
  non_commercial: true

resources:
  mem_mb: 3000
  threads: 4  # Requests at once.

citation: >-
  Avsec Ž, Latysheva N, Cheng J, et al. Advancing regulatory variant effect prediction with
  AlphaGenome. Nature 649, 1206-1218 (2026). doi:10.1038/s41586-025-10014-0
validation: stand-in
checked: >-
  Against its SDK's own scores, both taken from a local server that speaks the service's protocol.
  The real service was never called
limits:
  - Each allele's position, REF and ALT are sent to the service, which Google DeepMind runs.
  - GRCh38 only, on chromosomes 1 to 22, X and Y.
  - The service uses its own gene models, and its maker can change the model. No warrant binds either.
  - The tissues' ontology terms were not confirmed against the service's list of tracks.
  - It takes one request an allele, under a quota, so it suits thousands of alleles and not genomes.
  - A score is a prediction for research, and no evidence of disease.
