"""How alike two concepts are, after Rajagopal, Cambria, Olsher and Kwok (2013). Needs neither torch nor spaCy."""
