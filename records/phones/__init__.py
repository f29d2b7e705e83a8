"""The server's side of a phone's queue."""
