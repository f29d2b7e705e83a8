"""Types and sources."""
