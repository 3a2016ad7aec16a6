"""The C API. Each function of `teem.h` is the native function of that name in one of these modules."""
