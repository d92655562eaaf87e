"""The GAN, its presets, and the run that trains it."""
