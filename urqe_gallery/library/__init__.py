"""The stored library: folders, pictures, keywords and searches."""
