"""Learning platforms. All that is known about one of them stands in its own module."""
