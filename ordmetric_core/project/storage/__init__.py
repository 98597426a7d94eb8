"""How a project is laid out in SQLite."""
