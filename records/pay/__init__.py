"""Rates, periods and payments: each record is paid for once."""
