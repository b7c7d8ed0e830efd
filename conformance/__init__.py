"""Black-box checks of a running server, and the harness that drives it."""
