"""Pretrained models: their pinned files, installing them, and the runtime."""
