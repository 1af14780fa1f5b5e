"""The virtualised grid of thumbnails."""
