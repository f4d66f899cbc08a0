"""Training: arrays in, bundle files out. The only package that imports torch."""
