"""What each level of each feature is worth, from a Bayesian additive model."""
