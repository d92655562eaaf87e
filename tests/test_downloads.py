import subprocess
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tfs2f.downloads import Wheel
from tfs2f.files import sha256


def test_workers_share_the_first_download(tmp_path, monkeypatch):
    downloads = []

    def slow_pip(command, **_):
        downloads.append(command[-1])
        time.sleep(0.2)
        with zipfile.ZipFile(Path(command[command.index("-d") + 1], "models.whl"), "w") as archive:
            archive.writestr("inside/model", b"weights")
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.delenv("TFS2F_WEIGHTS", raising=False)
    monkeypatch.setattr("huggingface_hub.cached_assets_path", lambda _: tmp_path)
    monkeypatch.setattr(subprocess, "run", slow_pip)
    wheel = Wheel("models==1", {"model": ("inside/model", sha256(b"weights"))})
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(wheel.read, ["model"] * 4)) == [b"weights"] * 4
    assert downloads == ["models==1"]
