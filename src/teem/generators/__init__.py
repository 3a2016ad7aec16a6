"""One kind of landscape a module. Generators return plain data."""
