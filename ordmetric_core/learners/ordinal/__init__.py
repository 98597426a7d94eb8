"""Metric learning for ordinal data (Shi, Li and Sha, 2016)."""
