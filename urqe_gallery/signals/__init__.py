"""One file for each thing known of a picture."""
