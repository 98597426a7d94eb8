"""Points of interest become features that say what lies around each site."""
