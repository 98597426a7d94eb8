"""The open project, its background jobs, and what the server keeps in memory."""
