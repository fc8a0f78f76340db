name: openspliceai
based_on: spliceai
title: OpenSpliceAI
version: 0.0.7
description: >-
  OpenSpliceAI delta score, 0 to 1: the largest predicted gain or loss of a splice acceptor or donor
  near the allele
threshold: null  # SpliceAI's was set for other weights.
adapter: seqwarrant.models.splicing.openspliceai

weights:
  url: https://raw.githubusercontent.com/Kuanhao-Chao/OpenSpliceAI/394109a/models/openspliceai-mane/10000nt/{file}
  files:
    model_10000nt_rs10.pt: 7b0d6af6239e27392226bbada310ee9e2ce0ced149fb6fdff8996c12cba3cc85
    model_10000nt_rs11.pt: 38fe4469eff09ffe5caa291bc224248c81ed68acca0b729afb87450909a8130e
    model_10000nt_rs12.pt: 49f38e3fd0e87b81ce22d986d1168eb9b2c55668bfd6aaa064da1082ee668667
    model_10000nt_rs13.pt: bae2756b452f31d45b74604816561da79284d791be37f467491a68342c819b20
    model_10000nt_rs14.pt: cfe2741311ed02dab3042492a5be14029b18d63be693751e9534315a9e4c6271
  converter: seqwarrant.models.splicing.convert:openspliceai
licence:
  id: GPL-3.0-only
  url: https://www.gnu.org/licenses/gpl-3.0.html

citation: >-
  Chao KH et al. OpenSpliceAI provides an efficient modular implementation of SpliceAI enabling easy
  retraining across nonhuman species. eLife 14, RP107454 (2025). doi:10.7554/eLife.107454
validation: reference
checked: Against the scores of openspliceai 0.0.7, with its human MANE weights for 10,000 bases
limits:
  - Human genes only, and no tissue is told apart.
  - An allele is scored alone on the reference, in one transcript of each gene that holds it.
  - Structural variants, and alleles whose REF is longer than twice the distance, are not scored.
  - The weights' address has not been tried. Their digests are those of the maker's files.
  - A score is a prediction for research, and no evidence of disease.
