"""Public data sets, generated ones and users' files, all as one ``Dataset`` type."""
