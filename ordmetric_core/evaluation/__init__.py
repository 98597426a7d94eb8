"""What a fitted model has learned, and how far to trust it."""
