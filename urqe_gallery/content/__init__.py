"""A picture or a phrase in, a vector out."""
