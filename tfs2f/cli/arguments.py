"""Argument types that several commands use."""

import argparse
import math
from collections.abc import Callable


def between(kind: type, low: float, high: float = math.inf) -> Callable[[str], float]:
    def number(text: str) -> float:
        value: float = kind(text)
        if not low < value < high:
            limit = f" and below {high}" if high < math.inf else ""
            raise argparse.ArgumentTypeError(f"{text} is not above {low}{limit}")
        return value

    return number
