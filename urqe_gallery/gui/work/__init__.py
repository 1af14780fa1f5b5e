"""Everything slow, kept off the window's thread."""
