"""A stock Django form with no guard: the benchmark's baseline and the fault run's control."""
