name: esm2
title: ESM-2 (8M)
version: t6-8M-UR50D
tasks: [missense, embedding]
default_for: [missense, embedding]
inputs: [variants, protein]
outputs: [scores, embeddings, attribution]
variant_classes: [snv, mnv]
description: >-
  ESM-2 log-likelihood ratio of the new residue to the reference's, with that residue masked. The
  lower it is, the less the change is tolerated
strongest: lowest
context: 1022
adapter: seqwarrant.models.language.esm
settings: {seconds: 0.2}
environment: transformers
imports: [torch, transformers]

parameters:
  embeddings:
    type: boolean
    default: false
    description: Save each altered protein's embedding, the mean of the last layer

weights:
  hub: facebook/esm2_t6_8M_UR50D
  revision: c731040fcd8d73dceaa04b0a8e6329b345b0f5df
  files:
    config.json: facb9355e8252149f6f99dff5fd1e32e890c3c655362b261d0c81cd6b5839c85
    model.safetensors: 24c5fa474c48f3b754b86efe752d5f189d2bcd88190fa2270fc92b2ef3034189
    special_tokens_map.json: 3aedcd4211c0d43aec4e607ff60a63255f3174ead795e997350f09a5f8cd9ee1
    tokenizer_config.json: 7e9161ecdb548ec45a41cbc6b24aa4476fdd418461f491c4207baa99419a29ad
    vocab.txt: 0b82cc0a7c7cf9e567b1e5892d793285b9fbae822c964ca48696f7db44598e03
licence:
  id: MIT
  url: https://opensource.org/license/mit

resources:
  mem_mb: 2500
  threads: 4
  gpu: optional

citation: >-
  Lin Z et al. Evolutionary-scale prediction of atomic-level protein structure with a language
  model. Science 379, 1123-1130 (2023). doi:10.1126/science.ade2574
validation: real-weights
checked: Scores and embeddings against transformers' EsmForMaskedLM called plainly, on a CPU
limits:
  - This is the smallest ESM-2, and the least accurate. The card esm2-650m has a larger one.
  - Missense SNVs and MNVs only, each alone, in the one transcript that the table of variants shows.
  - A protein of over 1,022 residues is cropped round the change.
  - The maker gives no threshold, so no score is flagged.
  - A score is a prediction for research, and no evidence of disease.
