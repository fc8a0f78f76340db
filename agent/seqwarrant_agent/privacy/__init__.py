"""What a language model may be told, and the aliases that stand for the rest."""
