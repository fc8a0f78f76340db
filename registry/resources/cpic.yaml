name: cpic
title: CPIC tables
use: pgx.recommendations
form: folder
source:
  elsewhere:
    recommendation.json: https://api.cpicpgx.org/v1/recommendation?order=id
    drug.json: https://api.cpicpgx.org/v1/drug?order=drugid
    guideline.json: https://api.cpicpgx.org/v1/guideline?select=*,publication(title,pmid,year)&order=id
  files: {recommendation.json: null, drug.json: null, guideline.json: null}
size: 3 MB
confirmed: false
licence: {id: CC0-1.0, url: "https://github.com/cpicpgx/cpic-data/blob/main/LICENSE.md"}
citation: Clinical Pharmacogenetics Implementation Consortium, https://cpicpgx.org
limits:
  - CPIC serves only its latest tables. The first fetch pins them, and its date stands for the release.
