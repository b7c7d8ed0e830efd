"""The subcommands of `memhold`, one subject to a module."""
