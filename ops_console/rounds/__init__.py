"""The pages on which rounds are set up, lent and printed."""
