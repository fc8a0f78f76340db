name: deepvariant-1.10.0
title: DeepVariant image
release: 1.10.0
use: call.image
form: image
source:
  url: docker://google/deepvariant:1.10.0
  files:
    deepvariant_1.10.0.sif: null
size: 3 GB
confirmed: false
licence: {id: BSD-3-Clause, url: "https://github.com/google/deepvariant/blob/r1.10/LICENSE"}
citation: Poplin et al., Nature Biotechnology 36, 983-987 (2018). doi:10.1038/nbt.4235
limits:
  - For CPUs. It is pinned by its tag, and two pulls differ in their bytes, so share one copy.
