name: esm2-650m
based_on: esm2
title: ESM-2 (650M)
version: t33-650M-UR50D
settings: {seconds: 12}

weights:
  hub: facebook/esm2_t33_650M_UR50D
  files:
    config.json: null
    model.safetensors: null
    special_tokens_map.json: null
    tokenizer_config.json: null
    vocab.txt: null

resources:
  mem_mb: 8000
  threads: 8
  gpu: optional

validation: never-run
checked: Its adapter has been run on the real weights of the 8M model only
limits:
  - The files' names and licence are unconfirmed, and their digests are those of the first fetch.
  - Its time and memory are estimates.
  - Missense SNVs and MNVs only, each alone, in the one transcript that the table of variants shows.
  - A protein of over 1,022 residues is cropped round the change.
  - The maker gives no threshold, so no score is flagged.
  - A score is a prediction for research, and no evidence of disease.
