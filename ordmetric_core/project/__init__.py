"""The project file, its settings, and the analysis that pages and commands share."""
