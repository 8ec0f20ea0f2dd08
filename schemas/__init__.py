"""Events, topic names, settings and limits. Imports nothing else of nearkb."""
