"""Sites with marks or results become scores."""

# The default method's key. Reading a project should not have to wait for the registry.
DEFAULT_METHOD = "auto"
