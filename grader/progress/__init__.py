"""For people who study alone: a local `history` of their attempts, and the `mastery` it shows."""
