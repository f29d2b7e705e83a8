"""The fault runs behind docs/reliability.md. Run them with bin/faults."""
