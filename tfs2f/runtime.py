"""Running a one-input, one-output .tflite graph on LiteRT."""

import os
import threading

import numpy as np


class Graph:
    def __init__(self, tflite: bytes, threads: int | None = None) -> None:
        # Imported here, so that a host that only trains can do without LiteRT.
        from ai_edge_litert.interpreter import Interpreter

        threads = threads or min(4, os.cpu_count() or 1)
        self._interpreter = Interpreter(model_content=tflite, num_threads=threads)
        self._interpreter.allocate_tensors()
        (self._input,) = self._interpreter.get_input_details()
        (self._output,) = self._interpreter.get_output_details()
        self._lock = threading.Lock()  # an interpreter has one set of buffers

    @property
    def side(self) -> int:
        return int(self._input["shape"][1])

    def __call__(self, image: np.ndarray) -> np.ndarray:
        with self._lock:
            self._interpreter.set_tensor(self._input["index"], image[None])
            self._interpreter.invoke()
            return self._interpreter.get_tensor(self._output["index"])[0]
