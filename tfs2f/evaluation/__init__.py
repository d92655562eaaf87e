"""Scores for generated photos."""
