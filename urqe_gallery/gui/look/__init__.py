"""Colours, glyphs and wording."""
