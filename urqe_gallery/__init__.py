"""Finds pictures in your own folders, and learns from every search."""
