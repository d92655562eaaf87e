"""ImageNet weights: from the folder that TFS2F_WEIGHTS names, or else from Hugging Face."""

from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from tfs2f.downloads import local_file
from tfs2f.errors import Tfs2fError


def weights_file(model: str) -> Path:
    """`model` is a timm name, such as `resnet18.tv_in1k`."""
    if path := local_file(f"{model}.safetensors"):
        return path
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(f"timm/{model}", "model.safetensors")
    try:
        if isinstance(cached, str):
            return Path(cached)
        return Path(hub.hf_hub_download(f"timm/{model}", "model.safetensors"))
    except OSError as error:
        raise Tfs2fError(
            f"Cannot download timm/{model} from Hugging Face: save it as {model}.safetensors "
            "in a folder, and name that folder in TFS2F_WEIGHTS."
        ) from error


class TimmWeights:
    """Reads PyTorch convolutions as Keras's [kernel, bias], one at a time."""

    def __init__(self, model: str) -> None:
        path = weights_file(model)
        try:
            self._file = safe_open(path, "numpy")
        except SafetensorError as error:
            raise Tfs2fError(f"{path} is not a safetensors file.") from error

    def __getitem__(self, name: str) -> np.ndarray:
        return self._file.get_tensor(name).astype(np.float32)

    def kernel(self, conv: str) -> np.ndarray:
        return self[f"{conv}.weight"].transpose(2, 3, 1, 0)

    def conv(self, conv: str) -> list[np.ndarray]:
        return [self.kernel(conv), self[f"{conv}.bias"]]

    def conv_with_norm(self, conv: str, norm: str, epsilon: float) -> list[np.ndarray]:
        """The frozen BatchNorm is folded into the convolution before it."""
        scale = self[f"{norm}.weight"] / np.sqrt(self[f"{norm}.running_var"] + epsilon)
        bias = self[f"{norm}.bias"] - self[f"{norm}.running_mean"] * scale
        return [self.kernel(conv) * scale, bias]
