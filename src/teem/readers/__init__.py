"""One file format a module. Readers return plain data."""
