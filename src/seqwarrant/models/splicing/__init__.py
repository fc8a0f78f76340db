"""The fast engine for SpliceAI-like networks, and the adapters that stand on it."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

CHANNELS = 32
CONTEXT = 5000  # How far an output sees on each side: the summed reach of all 32 convolutions.
WEIGHTS_FILE = "weights.safetensors"
