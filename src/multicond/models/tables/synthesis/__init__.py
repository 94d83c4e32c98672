"""Drawing new rows: a column at a time, each given the earlier ones, within the table's rules."""
