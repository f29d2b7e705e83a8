"""Importing sources: `sheets` reads a file, `planning` says what it would do, `applying` does it."""
