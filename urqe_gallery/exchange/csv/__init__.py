"""Keywords to and from spreadsheets."""
