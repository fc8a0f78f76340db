WEIGHTS_FILE = "weights.safetensors"
