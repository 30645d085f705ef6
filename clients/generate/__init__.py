"""Writes the clients' types, methods and errors from the server's OpenAPI spec."""
