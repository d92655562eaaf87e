"""A bundle's generator on LiteRT."""

import numpy as np

from tfs2f.images import to_uint8
from tfs2f.runtime import Graph


class Painter:
    def __init__(self, tflite: bytes, threads: int | None = None) -> None:
        self._graph = Graph(tflite, threads)
        self.side = int(self._graph.inputs["sketch"]["shape"][1])
        self.described = "description" in self._graph.inputs
        self._takes_floats = self._graph.inputs["sketch"]["dtype"] == np.float32  # format 1

    def __call__(
        self, sketch: np.ndarray, description: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """The uint8 photo for a uint8 sketch, and the colours that the sketch suggests."""
        if self._takes_floats:
            (photo,) = self._graph(sketch=sketch / np.float32(255)).values()
            return to_uint8(photo), None
        outputs = self._graph(sketch=sketch, description=description)
        return outputs["photo"], outputs.get("guess")
