"""What each level of an ordered scale is worth, from a Bayesian additive model."""
