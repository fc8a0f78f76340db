"""Model cards, and the weights that they name."""
