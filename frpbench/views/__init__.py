"""Results as people see them: figures, tables and sentences."""
