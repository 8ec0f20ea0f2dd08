"""From files and raw text to tagged sentences."""
