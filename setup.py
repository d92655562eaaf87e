from setuptools import find_packages, setup

# The shipped models and the app are kept once, in mobile_assets/, and packed into the wheel.
ASSETS = {"tfs2f.models": "mobile_assets/models", "tfs2f.app": "mobile_assets/app"}
setup(
    packages=[*find_packages(include=["tfs2f*"]), *ASSETS, "tfs2f.training.presets"],
    package_dir=ASSETS,
)
