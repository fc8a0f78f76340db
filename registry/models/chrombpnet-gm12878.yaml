based_on: chrombpnet-k562
name: chrombpnet-gm12878
title: ChromBPNet GM12878
version: encff673tin
tissues:
  GM12878: [blood, lymphoblastoid, LCL, B cell, lymphocyte]
description: >-
  ChromBPNet log2 fold change, ALT over REF, in DNase accessibility of GM12878 cells within 500 bases
weights:
  url: https://www.encodeproject.org/files/ENCFF673TIN/@@download/{file}
  files:
    ENCFF673TIN.tar.gz: null
  converter: seqwarrant.models.tracks.archives:chrombpnet
