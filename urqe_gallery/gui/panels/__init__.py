"""What surrounds the pages: search bar, sidebar, tray and status bar."""
