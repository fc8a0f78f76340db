name: clinvar-20250907
title: ClinVar
release: of 2025-09-07
use: annotate[].vcf
form: file
source:
  url: https://ftp.ncbi.nlm.nih.gov/pub/clinvar/vcf_GRCh38/archive_2.0/2025/{file}
  files:
    clinvar_20250907.vcf.gz: null
size: 170 MB
confirmed: false
licence: {id: LicenseRef-NCBI, url: "https://www.ncbi.nlm.nih.gov/clinvar/docs/maintenance_use/"}
citation: Landrum et al., Nucleic Acids Research 46, D1062-D1067 (2018). doi:10.1093/nar/gkx1153
limits:
  - GRCh38. Useful fields are ID, CLNSIG, CLNREVSTAT and CLNDN.
  - Classifications are their submitters', and change. For a later release, give a plan its path.
