name: 1000g-20190312
title: 1000 Genomes
release: GRCh38 call set of 2019-03-12
use: annotate[].vcf
form: file
source:
  url: https://ftp.1000genomes.ebi.ac.uk/vol1/ftp/data_collections/1000_genomes_project/release/20190312_biallelic_SNV_and_INDEL/{file}
  files:
    ALL.wgs.shapeit2_integrated_snvindels_v2a.GRCh38.27022019.sites.vcf.gz: null
size: 1 GB
confirmed: false
licence: {id: LicenseRef-IGSR, url: "https://www.internationalgenome.org/IGSR_disclaimer"}
citation: Lowy-Gallego et al., Wellcome Open Research 4, 50 (2019). doi:10.12688/wellcomeopenres.15126.2
limits:
  - Biallelic SNVs and indels only, so a common allele of a multi-allelic site has no frequency.
  - It holds no genotypes, so it is no panel for `gwas`.
