name: enigma
title: Enigma
version: "1.0"
tasks: [expression]
inputs: [variants]
outputs: [scores, tracks, attribution]
variant_classes: [snv, mnv, indel]
description: >-
  Log2 fold change of Enigma's RNA-seq coverage over the gene's exons, a score that seqwarrant
  defines: below 0 the allele lowers expression
strongest: largest
context: 524288
adapter: seqwarrant.models.enigma.adapter
environment: enigma
imports: [enigma, flash_attn, torch]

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
  margin: 163840  # Bases at each end that are read but not scored, as for Borzoi.
  gtex:
    adipose: [Adipose_Subcutaneous, Adipose_Visceral_Omentum]
    blood: [Whole_Blood]
    brain: [Brain_Cortex, Brain_Frontal_Cortex_BA9]
    colon: [Colon_Sigmoid, Colon_Transverse]
    heart: [Heart_Atrial_Appendage, Heart_Left_Ventricle]
    kidney: [Kidney_Cortex]
    liver: [Liver]
    lung: [Lung]
    muscle: [Muscle_Skeletal]
    pancreas: [Pancreas]
    skin: [Skin_Not_Sun_Exposed_Suprapubic, Skin_Sun_Exposed_Lower_leg]
    testis: [Testis]

parameters:
  tracks:
    type: boolean
    default: false
    description: Save the tissue's coverage for REF and ALT, in bins of 32 bases

weights:  # The checkpoint is behind a login, so there is only `fetch --from`.
  files:
    model.ckpt: null
    tracks_mapping_hg38.csv: null
    tracks_mapping_mm10.csv: null
licence:
  id: LicenseRef-Deep-Genomics-Non-Commercial
  url: https://github.com/deepgenomics/enigma/blob/main/LICENSE
  non_commercial: true

resources:
  mem_mb: 16000
  threads: 1
  gpu: required

citation: >-
  Deep Genomics. Enigma: an efficient model for deciphering regulatory genomics (2025).
  https://github.com/deepgenomics/enigma
validation: never-run
checked: >-
  Written against the maker's source, and tested only with a stand-in that has its signatures.
  Neither the maker's package nor its weights were run
limits:
  - The maker gives no recipe for variants. The score is seqwarrant's, after Borzoi's, and unvalidated.
  - Only exons within 98,304 bases of the allele count, and only GTEx's RNA-seq tracks.
  - The order of tracks is taken from the maker's CSV files, and not confirmed against the checkpoint.
  - Its environment was never built, and its memory and cost are guesses.
  - A score is a prediction for research, and no evidence of disease.
