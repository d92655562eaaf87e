"""From a folder as people download it to batches of augmented pairs."""
