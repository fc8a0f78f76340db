"""What the rules run. A step knows nothing of Snakemake or warrants."""
