"""What is written to an index or its copy, and what is checked first."""
