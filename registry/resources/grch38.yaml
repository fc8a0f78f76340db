name: grch38
title: GRCh38
release: no-alt analysis set GCA_000001405.15
use: reference.fasta
form: genome
source:
  url: https://ftp.ncbi.nlm.nih.gov/genomes/all/GCA/000/001/405/GCA_000001405.15_GRCh38/seqs_for_alignment_pipelines.ucsc_ids/{file}
  files:
    GCA_000001405.15_GRCh38_no_alt_analysis_set.fna.gz: null
size: 0.9 GB, 3.1 GB installed
confirmed: false
licence: {id: LicenseRef-NCBI, url: "https://www.ncbi.nlm.nih.gov/home/about/policies/"}
citation: Schneider et al., Genome Research 27, 849-864 (2017). doi:10.1101/gr.213611.116
limits:
  - It has no alternate, decoy or HLA contigs. A CRAM needs the reference that it was made with.
