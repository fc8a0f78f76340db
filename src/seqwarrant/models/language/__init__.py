"""Language models of proteins and of DNA."""
