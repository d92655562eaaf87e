"""Between stored models, Keras and TFLite."""
