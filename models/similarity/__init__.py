"""How alike two concepts are, after Rajagopal, Cambria, Olsher and Kwok (2013)."""
