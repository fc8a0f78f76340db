name: dice
title: Random scores
version: "1"
tasks: [accessibility]
inputs: [variants]
outputs: [scores]
variant_classes: [snv, mnv, indel]
description: A seeded random number for each allele, so that a million get a score in seconds
strongest: highest
threshold: 0.5
context: 1
adapter: adapter.py
environment: steps
weights:
  files: {weights.bin: null}
licence: {id: CC0-1.0, url: "https://creativecommons.org/publicdomain/zero/1.0/"}
resources: {mem_mb: 1000, threads: 1}
citation: seqwarrant's benchmarks.
validation: never-run
checked: Not compared with anything
limits: [It predicts nothing.]
