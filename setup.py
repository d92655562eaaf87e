from setuptools import find_packages, setup

# The shipped models are kept once, in mobile_assets/, and packed into the wheel as tfs2f/models.
setup(
    packages=[*find_packages(include=["tfs2f*"]), "tfs2f.models", "tfs2f.training.presets"],
    package_dir={"tfs2f.models": "mobile_assets/models"},
)
