"""Grading a whole class: whose work is whose, the workers that grade it, and the run itself."""
