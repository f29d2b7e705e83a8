"""Django's PostgreSQL backend, set up for short transactions on long-lived connections."""
