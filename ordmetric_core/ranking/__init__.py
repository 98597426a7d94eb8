"""Sites and marks become scores."""
