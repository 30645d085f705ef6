"""Read models: one module each, with its table, its projector and its queries."""
