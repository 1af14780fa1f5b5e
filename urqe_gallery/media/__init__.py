"""A file -> its pixels and its metadata. Nothing here writes to a user's file."""
