"""Finds what the modules of a package define, so that a new area only adds a file."""

import importlib
import pkgutil


def definitions(package):
    """Yield the name and value of each public function and class that the package's modules define."""
    for found in pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}."):
        for name, value in vars(importlib.import_module(found.name)).items():
            if not name.startswith("_") and callable(value) and getattr(value, "__module__", None) == found.name:
                yield name, value
