"""The wire contract: the OpenAPI document and the numbered rules."""
