"""What the tests and the benchmarks share: ARM targets, the outside tools, a cache of their results, and campaigns."""
