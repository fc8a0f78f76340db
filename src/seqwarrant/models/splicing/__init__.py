"""The fast engine for SpliceAI-like networks, and the adapters that stand on it."""
