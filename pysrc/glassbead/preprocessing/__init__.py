"""Column filters, and transformers from table columns to feature matrices."""
