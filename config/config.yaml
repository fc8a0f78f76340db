# The plan. A change to its meaning needs a new approval. See README.md beside this file.
purpose: Find splice-altering variants
data_class: research  # public | research | proprietary | patient
samples: config/samples.tsv

# Paths, or resources. Get each of those once: seqwarrant resources fetch grch38
reference:
  fasta: resource:grch38  # the build that your samples were aligned to
  genes: resource:gencode-47  # GTF or GFF3

# regions: [chr20:1000000-4000000]  # or the path of a BED file

# For samples that come as reads. Remove it if all are VCFs.
call:
  caller: deepvariant  # deepvariant | bcftools, which needs no installing
  # image: resource:deepvariant-1.10.0  # or `module:`, or `conda:`; else run_deepvariant on PATH

# annotate:
#   - {name: kg, vcf: "resource:1000g-20190312", fields: [AF]}
#   - {name: clinvar, vcf: "resource:clinvar-20250907", fields: [ID, CLNSIG]}

# pgx:
#   definitions: resource:pharmcat-3.1.1
#   recommendations: resource:cpic

# Fetch the weights once: seqwarrant models fetch ci-spliceai
score:
  - {model: ci-spliceai, intergenic: false}
