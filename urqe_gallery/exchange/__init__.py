"""What was learned, in and out: relevance models, graphs, XMP and CSV."""
