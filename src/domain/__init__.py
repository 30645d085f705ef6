"""Aggregates, events, values and errors. No I/O, clock or HTTP."""
