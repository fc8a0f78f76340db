# Python, torch, FlashAttention and Lightning are at the maker's versions.
channels:
  - conda-forge
dependencies:
  - python=3.12.15
  - pip=26.2.1
  - pip:
      - beautifulsoup4==4.15.0
      - cyvcf2==0.35.1
      - einops==0.8.2
      - filelock==4.7.0
      - isal==1.9.1
      - jaxtyping==0.3.11
      - lightning==2.5.5
      - numpy==2.4.6
      - pandas==3.1.2
      - platformdirs==4.16.0
      - polars==2.2.0
      - pydantic==2.14.4
      - pysam==0.24.1
      - pyyaml==6.0.5
      - safetensors==0.8.0
      - torch==2.8.0
      - typer==0.35.0
      - wandb==0.32.0
      # Its maker's wheel: pip cannot build it from source before torch is installed.
      - https://github.com/Dao-AILab/flash-attention/releases/download/v2.8.3/flash_attn-2.8.3+cu12torch2.8cxx11abiTRUE-cp312-cp312-linux_x86_64.whl
      # Editable, because its build lists none of its subpackages.
      - -e git+https://github.com/deepgenomics/enigma@26804d15f5bf89652d546ef23051b2265826fa25#egg=enigma
