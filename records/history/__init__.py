"""Events, and the feed that numbers them."""
