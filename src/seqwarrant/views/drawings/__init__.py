"""Figures of what models predicted, from tables alone. Pages and SVG files share them."""
