"""Sign-off: measure the bench itself, and put every figure in one report."""
