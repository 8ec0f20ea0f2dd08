"""`nearkb serve`: the HTTP API and the explorer page."""
