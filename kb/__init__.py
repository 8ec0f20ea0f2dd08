"""The knowledge base: its state, update rule, ranking, local store, queries and exports."""
