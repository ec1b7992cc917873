// Stands in for the header that libiberty's configure script writes; the corpus passes its macros as flags.
