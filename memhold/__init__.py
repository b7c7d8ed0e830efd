"""The program: command line, settings and HTTP wiring."""

import warnings

# Connexion imports Starlette's test client, which Memhold never uses, and that warns on every start.
warnings.filterwarnings("ignore", message="Using `httpx` with `starlette.testclient`")
