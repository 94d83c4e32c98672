"""Finding the table within a sheet: its header, and any rows of totals."""
