"""The benchmark behind docs/performance.md. Run it with bin/bench."""
