"""Keeping the library level with its folders: walking, identifying and extracting."""
