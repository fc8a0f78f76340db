# Snakemake reads this file on every run, beside any --profile.
scheduler: greedy
scheduler-subsample: 200
# All but source-cache, which Snakemake keeps under HOME: a node's may be read-only or absent.
shared-fs-usage:
  - input-output
  - persistence
  - software-deployment
  - software-deployment-cache
  - sources
  - storage-local-copies
