based_on: alphagenome
name: alphagenome-splicing
tasks: [splicing]
description: >-
  AlphaGenome's merged splicing score, from 0 up: the largest changes of a splice site's
  probability and of its usage in the tissue, plus a fifth of the largest change of a junction
strongest: highest
