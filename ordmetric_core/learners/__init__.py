"""Scikit-learn estimators on arrays. They know nothing of sites or files."""
