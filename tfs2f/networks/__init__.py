"""Keras functional models. All take images with values in [0, 1]."""
