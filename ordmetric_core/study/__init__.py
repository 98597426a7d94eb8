"""The one place where sites, marks and a spec are put together."""
