# Snakemake reads this file on every run, beside any --profile.
scheduler: greedy
scheduler-subsample: 200
