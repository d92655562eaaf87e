"""Building the field app into a static folder, and serving that on this machine."""
