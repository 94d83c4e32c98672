"""What a reader sees: the opening of the report, its charts, and tables for a paper."""
