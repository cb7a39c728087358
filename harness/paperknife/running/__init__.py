"""Running the scenarios through pytest, for the command line and for plain pytest alike."""
