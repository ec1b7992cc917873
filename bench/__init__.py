"""Measures Thimble beside clang and GCC. docs/benchmarks.md defines the figures."""
