"""What the window knows and remembers, apart from how it is drawn."""
