channels:
  - conda-forge
dependencies:
  - python=3.12.15
  - pip=26.2.1
  - pip:
      - beautifulsoup4==4.15.0
      - cyvcf2==0.35.1
      - filelock==4.7.0
      - isal==1.9.1
      - jinja2==3.1.6
      - numpy==2.4.6
      - openpyxl==3.1.5
      - platformdirs==4.16.0
      - polars==2.2.0
      - pydantic==2.14.4
      - pysam==0.24.1
      - pyyaml==6.0.5
      - safetensors==0.8.0
      - typer==0.35.0
