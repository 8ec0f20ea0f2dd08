"""Object and event concepts, after Rajagopal, Cambria, Olsher and Kwok (2013)."""
