"""The search for a shortlist, on arrays."""
