"""The DR-Transformer: an extractor for each frame and a transformer over time."""
