"""From reads, or a VCF, to one sample's calls."""
