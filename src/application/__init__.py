"""Use cases, the workdir resolver, and the one place that wires the parts."""
