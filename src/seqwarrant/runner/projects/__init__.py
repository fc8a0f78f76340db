"""Making a project, and starting Snakemake in one."""
