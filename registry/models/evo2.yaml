name: evo2
based_on: hyenadna
title: Evo 2 (7B)
version: 7b
description: >-
  Evo 2's mean log-likelihood of a base in the window with ALT, less that with REF. The lower it is,
  the less expected the allele
context: 8192
adapter: seqwarrant.models.language.evo2
settings: {model: evo2_7b, layer: blocks.28.mlp.l3, seconds: 1}
environment: evo2
imports: [torch, evo2]

weights:
  hub: arcinstitute/evo2_7b
  files:
    evo2_7b.pt: null
licence:
  id: Apache-2.0
  url: https://www.apache.org/licenses/LICENSE-2.0

resources:
  mem_mb: 48000
  threads: 2
  gpu: required

citation: >-
  Brixi G et al. Genome modeling and design across all domains of life with Evo 2. bioRxiv (2025).
  doi:10.1101/2025.02.18.638918
checked: Written against the source of evo2 0.6.0, and tested with a stand-in for its class Evo2
limits:
  - The checkpoint's name, the weights' licence, the window, the time and the memory are unconfirmed.
  - Its environment has never been built.
  - It runs in bfloat16 without Transformer Engine, so the 1B, 20B and 40B models cannot be used.
  - Only the plus strand is read, and the maker gives no threshold.
  - An indel moves other bases in or out of the window's far end, which adds noise to its score.
  - A score is a prediction for research, and no evidence of disease.
