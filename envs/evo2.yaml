# Needs a CUDA driver. To build it on a machine with no GPU, set CONDA_OVERRIDE_CUDA.
channels:
  - conda-forge
dependencies:
  - python=3.12.15
  - pip=26.2.1
  - flash-attn=2.8.3  # It brings the torch that it was built for. pip cannot build it before torch.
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
