"""The approved plan as the rules see it. A job on another node reads the same frozen copy."""
