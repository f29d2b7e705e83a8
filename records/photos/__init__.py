"""Photos: reading one that is sent, keeping it, and finding it again."""
