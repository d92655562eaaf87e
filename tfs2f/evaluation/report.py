"""All the scores of one model on one set, with what is needed to read them."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image
from tqdm import tqdm

from tfs2f.errors import Tfs2fError
from tfs2f.evaluation import distribution, identity, lpips, paired
from tfs2f.evaluation.cases import Case, Subject
from tfs2f.networks import calibration, inception

log = logging.getLogger(__name__)

_SMALLEST_SIDE = 16  # VGG16 halves a picture four times


@dataclass(frozen=True)
class IdentityScores:
    generated: identity.Identification
    sketch: identity.Identification


@dataclass(frozen=True)
class Report:
    subject: str
    n: int
    fid: float
    fid_real: float
    fid_real_sets: str
    kid: float
    kid_std: float
    l1: float
    ssim: float
    lpips: float
    realism: float
    identity: IdentityScores | None
    weights: dict[str, str]

    def as_text(self) -> str:
        rows = {
            "subject": self.subject,
            "n": str(self.n),
            "FID": f"{self.fid:.2f}",
            "FID, real": f"{self.fid_real:.2f} ({self.fid_real_sets})",
            "KID x 1000": f"{self.kid * 1000:.1f} +/- {self.kid_std * 1000:.1f}",
            "L1": f"{self.l1:.4f}",
            "SSIM": f"{self.ssim:.3f}",
            "LPIPS": f"{self.lpips:.4f}",
            "realism": f"{self.realism:.3f}",
        }
        if self.identity:
            photo, sketch = self.identity.generated, self.identity.sketch
            rows["rank-1"] = f"{photo.rank1:.0%} (raw sketch: {sketch.rank1:.0%})"
            rows["rank-5"] = f"{photo.rank5:.0%} (raw sketch: {sketch.rank5:.0%})"
            rows["distance"] = f"{photo.distance:.3f} (raw sketch: {sketch.distance:.3f})"
        rows["weights"] = "; ".join(f"{use}: {name}" for use, name in self.weights.items())
        return "\n".join(f"{label:<12}{value}" for label, value in rows.items())


def evaluate(subject: Subject) -> Report:
    features, perceptual = distribution.InceptionFeatures(), lpips.Lpips()
    weights = {
        "inception": f"timm/{inception.WEIGHTS}",
        "lpips": f"timm/{lpips.BACKBONE} with {calibration.HEADS}",
    }
    embed = _embedder(subject.cases)
    scores, embeddings = [], []

    def scored_pictures() -> Iterator[Image.Image]:
        """Each picture is read once, and only its numbers are kept."""
        for case in tqdm(subject.cases, "scoring", leave=False, disable=None):
            generated, photo = case.read()
            if min(photo.size) < _SMALLEST_SIDE:
                raise Tfs2fError(f"{case.photo.path} is under {_SMALLEST_SIDE} pixels on a side.")
            scores.append([one(generated, photo) for one in (paired.l1, paired.ssim, perceptual)])
            if embed and case.sketch:
                embeddings.append(list(map(embed, (generated, case.sketch.read(), photo))))
            yield from (generated, photo)

    both = features(scored_pictures())
    fake, real = both[0::2], both[1::2]
    others = features(photo.read() for photo in subject.other_photos)
    identity_scores = None
    if embeddings:
        *probes, photos = np.swapaxes(embeddings, 0, 1)
        identity_scores = IdentityScores(*(identity.identify(one, photos) for one in probes))
        weights["identity"] = identity.EMBEDDER
    fid_real, fid_real_sets = distribution.real_fid(real, others)
    kid, kid_std = distribution.kid(fake, real)
    l1, ssim, perceptual_distance = np.mean(scores, axis=0).tolist()
    return Report(
        subject=subject.name,
        n=len(real),
        fid=distribution.fid(fake, real),
        fid_real=fid_real,
        fid_real_sets=fid_real_sets,
        kid=kid,
        kid_std=kid_std,
        l1=l1,
        ssim=ssim,
        lpips=perceptual_distance,
        realism=distribution.realism(fake, real),
        identity=identity_scores,
        weights=weights,
    )


def _embedder(cases: list[Case]) -> identity.FaceEmbedder | None:
    """Identity is scored only beside the raw sketch's, so it needs every sketch."""
    if not identity.is_installed():
        log.info("Identity is not scored: that needs the `identity` extra.")
    elif not all(case.sketch for case in cases):
        log.info("Identity is not scored: that needs every photo's sketch (--sketches).")
    else:
        return identity.FaceEmbedder()
    return None
