"""Connexion, set up to keep the contract."""
