based_on: chrombpnet-k562
name: chrombpnet-imr90
title: ChromBPNet IMR-90
version: encff515hbv
tissues:
  IMR-90: [lung, fibroblast, lung fibroblast]
description: >-
  ChromBPNet log2 fold change, ALT over REF, in DNase accessibility of IMR-90 cells within 500 bases
weights:
  url: https://www.encodeproject.org/files/ENCFF515HBV/@@download/{file}
  files:
    ENCFF515HBV.tar.gz: null
  converter: seqwarrant.models.tracks.archives:chrombpnet
