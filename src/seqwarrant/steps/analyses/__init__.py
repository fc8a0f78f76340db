"""What a plan asks of its scores: saturation, GWAS loci and comparisons."""
