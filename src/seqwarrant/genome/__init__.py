"""Alleles, references, genes and VCF files."""
