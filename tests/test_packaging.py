import os
import shutil
import subprocess
import sys

from tests.support import ROOT


def test_a_wheel_translates_outside_the_checkout(tmp_path):
    ignored = shutil.ignore_patterns(".*", "build", "runs", "out", "*.egg-info")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)
    site = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, source]
    subprocess.run(install, check=True, capture_output=True)
    shutil.rmtree(source)

    program = (
        "import tfs2f, tfs2f.bundle as b, tfs2f.images as i\n"
        "print(b.locate('cuhk'), tfs2f.Translator.load().translate(i.SAMPLE_SKETCH).size)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}
    )
    assert printed.decode().strip() == f"{site / 'tfs2f/models/cuhk'} (200, 250)"
    for name in ("training/presets/mobile.json", "networks/aligner.safetensors"):
        assert (site / "tfs2f" / name).is_file()
    packed, kept = (
        sorted(path.name for path in one.iterdir())
        for one in (site / "tfs2f/app", ROOT / "mobile_assets/app")
    )
    assert packed == kept
