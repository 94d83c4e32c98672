"""The rules that a table keeps, with a file for each kind."""
