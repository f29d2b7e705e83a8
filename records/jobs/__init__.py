"""Long actions, which must be all or nothing and yet make no save wait."""
