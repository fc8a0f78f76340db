"""Enigma, through its maker's package. It has never been run here: see its card."""
