name: pangolin
title: Pangolin
version: 5cf94b8  # The maker's commit.
tasks: [splicing]
inputs: [variants]
outputs: [scores, tracks, attribution]
variant_classes: [snv, mnv, indel]
tissues:
  heart: [cardiac, myocardium, cardiomyocyte]
  liver: [hepatic, hepatocyte]
  brain: [cerebral, cerebrum, neuron, neuronal]
  testis: [testes, testicle, testicular]
description: >-
  Pangolin score, -1 to 1: the largest predicted gain (positive) or loss (negative) of a splice site
  near the allele, in the chosen tissue or else in any of the four
strongest: largest
threshold: 0.2  # The paper's, for a gain or a loss.
range: [-1, 1]
context: 10001
adapter: seqwarrant.models.splicing.pangolin
environment: splicing

parameters:
  distance:
    type: integer
    default: 50
    minimum: 1
    maximum: 4999
    description: How far from the allele a gained or lost site may lie
  mask:
    type: boolean
    default: true
    description: Zero gains at the transcript's exon boundaries, and losses anywhere else

weights:
  url: https://raw.githubusercontent.com/tkzeng/Pangolin/5cf94b8/pangolin/models/{file}
  files:
    final.1.0.3.v2: f0478fab173b75f7f7e9fe96688bad6c50fa4a46d70557f423b110caaf565501
    final.1.2.3.v2: 559c05de3e1ce65c2515ca3e92ef85edb0ec2e47686ca58060e25891ce06eb3a
    final.1.4.3.v2: c50b12e0c0af776d5674ca5e346493f8265783494d4df383364de9c1136657f6
    final.1.6.3.v2: 2aae563fa18a8a9b6699c6c96e0d32b8ec7543f8f805fb3bc9de77302cc9f66e
    final.2.0.3.v2: c4c6bb4880fa6fb28b14182ae3ea0600edb07056158f55325b5e6e6e48fc9f26
    final.2.2.3.v2: 48758ba8b95eee9aa9feea52672ef06ca1b34111299c27f8a710f734d8b9aae5
    final.2.4.3.v2: e03303bed4fd6f135ec0f6c1b192cce954ea42d0646f44d17b4a6fbb2b1f610e
    final.2.6.3.v2: 7d3c0b1b2a60067b940dec315567874fbc8bcd322f1b7c76bf969f51f0f53f7f
    final.3.0.3.v2: ec685a6e7105a4486c1f89a005458a13deb3fe7171f13d434f4877e386d10676
    final.3.2.3.v2: 7cb576c2b24db4fdd6970c4ca4fb7c20ae1b1d8ae80645ebbe689848b5743129
    final.3.4.3.v2: 9476d2e25520d7ff15bece0cd5d3b657e3b1dd3cc5fcab1d9c3b62bea7a0c5b6
    final.3.6.3.v2: 756e7721a382cace24e9bfea5b543af5623f2487d9a3efe7385e9c76367005fd
  converter: seqwarrant.models.splicing.convert:pangolin
licence:
  id: GPL-3.0-only
  url: https://www.gnu.org/licenses/gpl-3.0.html

resources:
  mem_mb: 2000
  threads: 4
  gpu: optional

citation: >-
  Zeng T, Li YI. Predicting RNA splicing from DNA sequence using Pangolin.
  Genome Biology 23, 103 (2022). doi:10.1186/s13059-022-02664-4
validation: reference
checked: Against Pangolin's own scores, masked and unmasked, and each tissue's probabilities
limits:
  - Acceptors and donors are not told apart, and Pangolin's estimates of usage are not reported.
  - An allele is scored alone on the reference. The mask knows one transcript of each gene.
  - Structural variants, and alleles whose REF is longer than twice the distance, are not scored.
  - The weights' address has not been tried. Their digests are those of the maker's files.
  - A score is a prediction for research, and no evidence of disease.
