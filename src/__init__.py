"""Workstead: the project layer for AI agent platforms."""
