# Needs a driver for CUDA 13. To build it on a machine with no GPU, set CONDA_OVERRIDE_CUDA=13.0.
channels:
  - conda-forge
dependencies:
  - python=3.11.17
  - pip=26.2.1
  - flash-attn=2.8.3
  - pytorch=2.10.0
  - pip:
      - beautifulsoup4==4.15.0
      - cyvcf2==0.35.1
      - evo2==0.6.0
      - filelock==4.7.0
      - isal==1.9.1
      - numpy==2.4.6
      - platformdirs==4.16.0
      - polars==2.2.0
      - pydantic==2.14.4
      - pysam==0.24.1
      - pyyaml==6.0.5
      - safetensors==0.8.0
      - typer==0.35.0
      - vtx==1.1.0
