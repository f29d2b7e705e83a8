"""Totals, statements and exports. Nothing here writes."""
