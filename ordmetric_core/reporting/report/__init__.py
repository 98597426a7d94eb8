"""The report: what it says, and the page that it is set in."""
