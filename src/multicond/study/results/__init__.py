"""An experiment's scores with their intervals, and the tables that hold them."""
