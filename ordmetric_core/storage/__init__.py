"""The project file, its undo history and migrations, and the folder that holds such files."""
