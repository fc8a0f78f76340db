"""Models that predict coverage along the genome: ChromBPNet, Enformer and Borzoi."""
