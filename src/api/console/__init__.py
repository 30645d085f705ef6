"""The web console and the API reference, as files that a browser loads."""
