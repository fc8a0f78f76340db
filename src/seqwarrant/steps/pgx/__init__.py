"""Pharmacogenomics: star alleles, their phenotypes, and CPIC's rows for them."""
