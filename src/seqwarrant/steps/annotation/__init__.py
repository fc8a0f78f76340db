"""What gene models and sites VCFs say of an allele."""
