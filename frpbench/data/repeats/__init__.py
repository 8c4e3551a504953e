"""Finding rows that are one test entered twice, by record linkage. docs/methods/audit.md gives the method."""
