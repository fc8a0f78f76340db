# torch and FlashAttention are at the maker's versions. Needs x86-64, and a driver for CUDA 12.
channels:
  - conda-forge
dependencies:
  - python=3.12.15
  - pip=26.2.1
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
      - torch==2.7.1
      - typer==0.35.0
      - vtx==1.1.0
      # Its maker's wheel: pip cannot build it from source before torch is installed.
      - https://github.com/Dao-AILab/flash-attention/releases/download/v2.8.0.post2/flash_attn-2.8.0.post2+cu12torch2.7cxx11abiTRUE-cp312-cp312-linux_x86_64.whl
