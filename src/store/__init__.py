"""The event log and the other durable state, on SQLite and PostgreSQL."""
