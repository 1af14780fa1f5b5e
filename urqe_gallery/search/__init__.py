"""Marks in, ranked pictures and keywords out."""
