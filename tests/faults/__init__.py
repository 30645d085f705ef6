"""Real processes under concurrent clients and injected faults. See docs/faults.md."""
