"""Tables, statements and transactions. Nothing here knows of HTTP."""
