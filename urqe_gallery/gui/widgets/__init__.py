"""Small parts that the pages, panels and dialogs share."""
