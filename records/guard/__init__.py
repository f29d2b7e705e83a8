"""One key has one effect, and every repeat gets the first answer. Start with `once`."""
