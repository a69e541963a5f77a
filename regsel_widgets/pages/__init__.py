"""Each result as sentences, tables and charts, free of any plotting library."""
