name: gnomad-4.1
title: gnomAD genomes
release: v4.1
use: annotate[].vcf
form: sites
fields: [AF, AC, AN, nhomalt, AF_grpmax, AF_afr, AF_amr, AF_eas, AF_nfe, AF_sas]
source:
  url: https://storage.googleapis.com/gcp-public-data--gnomad/release/4.1/vcf/genomes/{file}
  files:
    gnomad.genomes.v4.1.sites.chr1.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr2.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr3.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr4.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr5.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr6.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr7.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr8.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr9.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr10.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr11.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr12.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr13.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr14.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr15.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr16.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr17.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr18.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr19.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr20.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr21.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chr22.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chrX.vcf.bgz: null
    gnomad.genomes.v4.1.sites.chrY.vcf.bgz: null
size: 560 GB, with 100 GB of disk
confirmed: false
licence: {id: CC0-1.0, url: "https://gnomad.broadinstitute.org/policies"}
citation: Chen et al., Nature 625, 92-100 (2024). doi:10.1038/s41586-023-06045-0
limits:
  - GRCh38. It has neither the exomes nor the mitochondrion.
  - Sites that failed gnomAD's filters are kept, with their frequencies.
