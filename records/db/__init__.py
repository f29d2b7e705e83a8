"""Transactions, prepared statements and keyset paging, alike on both databases."""
