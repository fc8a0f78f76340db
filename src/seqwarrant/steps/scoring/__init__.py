"""Running any model over alleles."""
