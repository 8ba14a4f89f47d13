"""Which compounds to test next."""
