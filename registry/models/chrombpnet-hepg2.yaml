based_on: chrombpnet-k562
name: chrombpnet-hepg2
title: ChromBPNet HepG2
version: encff615aky
tissues:
  HepG2: [liver, hepatocyte, hepatoblastoma]
description: >-
  ChromBPNet log2 fold change, ALT over REF, in DNase accessibility of HepG2 cells within 500 bases
weights:
  url: https://www.encodeproject.org/files/ENCFF615AKY/@@download/{file}
  files:
    ENCFF615AKY.tar.gz: null
  converter: seqwarrant.models.tracks.archives:chrombpnet
