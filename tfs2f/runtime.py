"""Running a .tflite graph on LiteRT."""

import os
import threading
from typing import Any

import numpy as np

CORES = min(4, os.cpu_count() or 1)


class Graph:
    """Takes and gives arrays by name, without their batch axis. Threads may share one."""

    def __init__(self, tflite: bytes, threads: int | None = None) -> None:
        self._tflite, self._threads = tflite, threads or CORES
        # An interpreter has one set of buffers, so each call under way needs its own.
        self._turns = threading.Semaphore(max(1, CORES // self._threads))
        first = self._interpreter()
        self._idle = [first]
        if first.get_signature_list():
            signature = first.get_signature_runner()
            self.inputs, self.outputs = (
                signature.get_input_details(),
                signature.get_output_details(),
            )
        else:
            self.inputs = {tensor["name"]: tensor for tensor in first.get_input_details()}
            self.outputs = {tensor["name"]: tensor for tensor in first.get_output_details()}

    def __call__(self, **arrays: np.ndarray) -> dict[str, np.ndarray]:
        with self._turns:
            try:
                interpreter = self._idle.pop()
            except IndexError:
                interpreter = self._interpreter()
            for name, tensor in self.inputs.items():
                interpreter.set_tensor(tensor["index"], arrays[name][None])
            interpreter.invoke()
            results = {
                name: interpreter.get_tensor(one["index"])[0] for name, one in self.outputs.items()
            }
            self._idle.append(interpreter)
        return results

    def _interpreter(self) -> Any:
        # Imported here, so that a host that only trains can do without LiteRT.
        from ai_edge_litert.interpreter import Interpreter

        interpreter = Interpreter(model_content=self._tflite, num_threads=self._threads)
        interpreter.allocate_tensors()
        return interpreter
