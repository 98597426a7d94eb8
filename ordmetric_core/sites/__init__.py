"""Files become a typed table of sites, and that table becomes features."""
