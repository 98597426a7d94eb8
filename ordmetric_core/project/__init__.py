"""The project file, and the folder that holds the projects of a user."""
