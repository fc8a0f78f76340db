based_on: chrombpnet-k562
name: chrombpnet-h1
title: ChromBPNet H1
version: encff138pjq
tissues:
  H1: [H1-hESC, hESC, ESC, stem cell, embryonic stem cell]
description: >-
  ChromBPNet log2 fold change, ALT over REF, in DNase accessibility of H1 cells within 500 bases
weights:
  url: https://www.encodeproject.org/files/ENCFF138PJQ/@@download/{file}
  files:
    ENCFF138PJQ.tar.gz: null
  converter: seqwarrant.models.tracks.archives:chrombpnet
