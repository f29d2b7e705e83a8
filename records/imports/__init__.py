"""Bringing a spreadsheet's rows in."""
