"""The gate's place in Snakemake.

Only these modules use names which Snakemake does not document. pyproject.toml bounds its version,
and each case has a test.
"""
