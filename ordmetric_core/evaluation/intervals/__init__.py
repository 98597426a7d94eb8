"""How far apart the levels of each feature lie."""
