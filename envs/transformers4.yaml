# For models whose own code was written for transformers 4.
channels:
  - conda-forge
dependencies:
  - python=3.11.17
  - pip=26.2.1
  - pip:
      - beautifulsoup4==4.15.0
      - cyvcf2==0.35.1
      - filelock==4.7.0
      - huggingface_hub==0.36.2
      - isal==1.9.1
      - numpy==2.4.6
      - platformdirs==4.16.0
      - polars==2.2.0
      - pydantic==2.14.4
      - pysam==0.24.1
      - pyyaml==6.0.5
      - safetensors==0.8.0
      - tokenizers==0.22.2
      - torch==2.13.0
      - transformers==4.57.6
      - typer==0.35.0
