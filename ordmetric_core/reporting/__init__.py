"""Figures, maps and files made from a ranking."""
