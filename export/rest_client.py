"""One sketch through TF Serving's REST port: `rest_client.py SKETCH PHOTO.png [--hair black]`."""

import argparse
import base64
import json
import sys
import urllib.request
from pathlib import Path

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sketch", type=Path)
    parser.add_argument("photo", type=Path)
    parser.add_argument("--server", default="localhost:8501")
    parser.add_argument("--seed", type=int, default=0)
    for feature in ("skin", "hair", "eyes"):
        parser.add_argument(f"--{feature}", default="")
    options = parser.parse_args()

    instance = {name: getattr(options, name) for name in ("skin", "hair", "eyes", "seed")}
    instance["sketch_bytes"] = {"b64": base64.b64encode(options.sketch.read_bytes()).decode()}
    body = json.dumps({"signature_name": "describe", "instances": [instance]}).encode()
    url = f"http://{options.server}/v1/models/tfs2f:predict"
    with urllib.request.urlopen(url, body, timeout=60) as response:
        (answer,) = json.load(response)["predictions"]
    if answer["error"]:
        sys.exit(answer["error"])
    with options.photo.open("xb") as file:
        file.write(base64.b64decode(answer["photo_bytes"]["b64"]))
    print(f"{options.photo} (guessed: {answer['guessed'] or 'nothing'})")
