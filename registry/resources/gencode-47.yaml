name: gencode-47
title: GENCODE
release: release 47
use: reference.genes
form: file
source:
  url: https://ftp.ebi.ac.uk/pub/databases/gencode/Gencode_human/release_47/{file}
  files:
    gencode.v47.annotation.gtf.gz: null
size: 60 MB
confirmed: false
licence: {id: LicenseRef-EMBL-EBI, url: "https://www.ebi.ac.uk/about/terms-of-use"}
citation: Mudge et al., Nucleic Acids Research 53, D966-D975 (2025). doi:10.1093/nar/gkae1078
limits:
  - The comprehensive set, on GRCh38's chromosomes only.
