"""How far apart the levels of each scale lie."""
