# What `seqwarrant methods` cites for software that has no card.
bcftools: >-
  Danecek P et al. Twelve years of SAMtools and BCFtools.
  GigaScience 10, giab008 (2021). doi:10.1093/gigascience/giab008
DeepVariant: >-
  Poplin R et al. A universal SNP and small-indel variant caller using deep neural networks.
  Nature Biotechnology 36, 983-987 (2018). doi:10.1038/nbt.4235
Snakemake: >-
  Mölder F et al. Sustainable data analysis with Snakemake.
  F1000Research 10, 33 (2021). doi:10.12688/f1000research.29032.2
