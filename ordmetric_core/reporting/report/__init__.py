"""The documents: the report, the standalone map and the images for slides."""
