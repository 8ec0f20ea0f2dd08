"""Runs the stages, as Faust agents on Kafka or without a broker."""
