"""One function for each figure, which both the pages and the report call."""
