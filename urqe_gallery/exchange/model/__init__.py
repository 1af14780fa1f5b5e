"""What was learned, as a model file or a graph."""
