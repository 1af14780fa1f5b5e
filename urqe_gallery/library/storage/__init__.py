"""The two SQLite files, their formats, undo, backups and caches."""
