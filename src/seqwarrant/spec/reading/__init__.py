"""Files as people, Windows and spreadsheets save them."""
