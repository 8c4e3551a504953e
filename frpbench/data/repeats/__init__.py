"""Finding rows that are one test entered twice, by record linkage. docs/audit.md gives the method."""
