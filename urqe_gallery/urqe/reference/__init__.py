"""The thesis's own algorithms, to reproduce its tables. The app never runs them."""
