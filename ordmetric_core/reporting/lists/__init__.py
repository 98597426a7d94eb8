"""Lists of sites as files. ``formats.FORMATS`` names the writers."""
