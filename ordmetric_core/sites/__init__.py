"""The typed table of sites, and the guessing of its roles."""
