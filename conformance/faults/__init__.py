"""The fault harness: the kill harness's trials, on installations whose database, network and disk fail too."""
