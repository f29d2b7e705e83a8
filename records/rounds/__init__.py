"""Rounds: who is expected where, and whether they came."""
