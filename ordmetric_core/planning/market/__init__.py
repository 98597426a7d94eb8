"""The market model: who shops where, and what a new store takes from the others."""
