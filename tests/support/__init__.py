"""What the tests and the benchmarks run Workstead with."""
