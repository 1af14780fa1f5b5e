"""Keywords out to other photo programs, in sidecars and in copies."""
