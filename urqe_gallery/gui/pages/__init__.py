"""What can fill the middle of the window."""
