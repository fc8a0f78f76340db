# The plan. A change to its meaning needs a new approval. See README.md beside this file.
purpose: Find splice-altering variants
data_class: research  # public | research | proprietary | patient
samples: config/samples.tsv

reference:
  fasta: refs/GRCh38.fa.gz
  genes: refs/gencode.gtf.gz  # GTF or GFF3

# regions: [chr20:1000000-4000000]  # or the path of a BED file

# For samples that come as reads. Remove it if all are VCFs.
call:
  caller: deepvariant  # or bcftools, which needs no installing
  # image: /path/to/deepvariant_1.10.0.sif  # or `module:`, or `conda:`; else run_deepvariant on PATH

# annotate:
#   - {name: kg, vcf: refs/1000G.vcf.gz, fields: [ID, AF]}

# Fetch the weights once: seqwarrant models fetch ci-spliceai
score:
  - {model: ci-spliceai, intergenic: false}
