"""From text to concepts, candidate pairs and confidences. Knows nothing of Kafka."""
