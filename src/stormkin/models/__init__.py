"""Recipes, the bundle format, the runtime and the shipped bundles."""
