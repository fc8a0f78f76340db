name: nucleotide-transformer
based_on: hyenadna
title: Nucleotide Transformer v2 (50M, multi-species)
version: v2-50m-multi-species
variant_classes: [snv, mnv]
description: >-
  Nucleotide Transformer's log-likelihood ratio of ALT's 6-mer to REF's, with that 6-mer masked,
  over both strands. The lower it is, the less expected the allele
context: 2046
settings: {masked: true, token: 6, prefix: [<cls>], seconds: 0.4}

weights:
  hub: InstaDeepAI/nucleotide-transformer-v2-50m-multi-species
  files:
    config.json: null
    esm_config.py: null
    model.safetensors: null
    modeling_esm.py: null
    special_tokens_map.json: null
    tokenizer_config.json: null
    vocab.txt: null
licence:
  id: CC-BY-NC-SA-4.0
  url: https://creativecommons.org/licenses/by-nc-sa/4.0/
  non_commercial: true

resources:
  mem_mb: 5000
  threads: 4
  gpu: optional

citation: >-
  Dalla-Torre H et al. Nucleotide Transformer: building and evaluating robust foundation models for
  human genomics. Nature Methods 22, 287-297 (2025). doi:10.1038/s41592-024-02523-z
checked: >-
  Its adapter was compared with transformers called plainly, on a tiny masked model of 6-mers.
  Neither the maker's code nor its weights have been run
limits:
  - Its Python files run in the job. Read them, and fetch that commit with --revision.
  - The hub's address and the files' names are unconfirmed.
  - The masked 6-mer's ratio is seqwarrant's recipe, and has no threshold.
  - It reads 2,046 bases, a sixth of what it can, and stops at the nearest N on each side.
  - Indels, and MNVs of over 3 bases, are not scored, since they change more than one 6-mer.
  - A score is a prediction for research, and no evidence of disease.
