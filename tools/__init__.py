"""Programs for working on Counterfoil. They are not part of the wheel."""
