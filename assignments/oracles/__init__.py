"""Code that works out right answers. Only hidden checks import it, and it is never released."""
