"""The program: command line, settings and HTTP wiring."""
