"""One function per operation: authorize, run one unit of work, shape the reply."""
