"""The features that methods learn from: encoded columns, and what lies around each site."""
