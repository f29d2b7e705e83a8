"""The parts of a restore. A backup is made ready aside, given what must not be lost, and swapped in."""
