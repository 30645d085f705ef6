"""The workstead command."""
