# snakemake --profile local
cores: all
keep-going: true
