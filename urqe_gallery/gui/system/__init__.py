"""Dealings with the operating system."""
