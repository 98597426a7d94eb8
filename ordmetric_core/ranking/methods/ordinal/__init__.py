"""Ordinal LMNN as a ranking method."""
