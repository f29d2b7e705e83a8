"""Records for a second look (docs/audit.md). They are worked out when asked for, so a save pays nothing."""
