"""AlphaGenome, which runs on its maker's servers."""
