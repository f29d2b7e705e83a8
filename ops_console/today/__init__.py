"""The day's rounds as the office follows them, and typing their paper."""
