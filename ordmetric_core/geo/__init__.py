"""Coordinate systems, positions and distances on the ground."""
