name: hyenadna
title: HyenaDNA (tiny, 1k)
version: tiny-1k
tasks: [likelihood, embedding]
default_for: [likelihood]
inputs: [variants, dna]
outputs: [scores, embeddings, attribution]
variant_classes: [snv, mnv, indel]
description: >-
  HyenaDNA's mean log-likelihood of a base in the window with ALT, less that with REF, over both
  strands. The lower it is, the less expected the allele
strongest: lowest
context: 1024
adapter: seqwarrant.models.language.dna
settings: {masked: false, token: 1, prefix: [], seconds: 0.03}
environment: transformers4
imports: [torch, transformers]

parameters:
  embeddings:
    type: boolean
    default: false
    description: Save the embedding of each allele's window, with ALT in it

weights:
  hub: LongSafari/hyenadna-tiny-1k-seqlen-hf
  files:
    config.json: null
    configuration_hyena.py: null
    model.safetensors: null
    modeling_hyena.py: null
    special_tokens_map.json: null
    tokenization_hyena.py: null
    tokenizer_config.json: null
licence:
  id: BSD-3-Clause
  url: https://opensource.org/license/bsd-3-clause

resources:
  mem_mb: 2500
  threads: 4
  gpu: optional

citation: >-
  Nguyen E et al. HyenaDNA: long-range genomic sequence modeling at single nucleotide resolution.
  NeurIPS (2023). arXiv:2306.15794
validation: never-run
checked: >-
  Its adapter was compared with transformers called plainly, on a tiny causal model of another
  architecture. Neither the maker's code nor its weights have been run
limits:
  - Its Python files run in the job. Read them, and fetch that commit with --revision.
  - The hub's address, the files' names and the licence are unconfirmed.
  - The maker gives no recipe for scoring a variant, and no threshold. This one is seqwarrant's.
  - An indel moves other bases in or out of the window's far end, which adds noise to its score.
  - A score is a prediction for research, and no evidence of disease.
