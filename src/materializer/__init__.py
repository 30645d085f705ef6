"""All that touches users' directories."""
