"""`python -m memhold` is the `memhold` command."""

from memhold.cli import main

main(prog_name="memhold")
