"""Types, errors and pure rules. Nothing here performs I/O."""
