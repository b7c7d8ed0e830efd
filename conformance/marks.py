"""Marks that run a test once for each feed."""

import pytest

from conformance.following import LEGACY, MEMORY, RELATIONS

every_feed = pytest.mark.parametrize("kind", [LEGACY, MEMORY, RELATIONS])
verified_feeds = pytest.mark.parametrize("kind", [MEMORY, RELATIONS])
