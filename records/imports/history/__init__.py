"""Past collections from a spreadsheet: read, held against what is here, and sent through the guard."""
