"""Verification, backup, erasure, import and clean-up: what auditors and operators run."""
