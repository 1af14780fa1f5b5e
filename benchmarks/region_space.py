"""`python -m benchmarks.region_space PHOTOS`: make `resources/region-space.npz` again.

The shipped one is from the 283 sample photos and the starter words, and from no benchmark set.
"""

import sys
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from urqe_gallery.arrays import unit
from urqe_gallery.media.formats import EMBEDDING_EDGE
from urqe_gallery.media.pixels import read_picture
from urqe_gallery.models import siglip
from urqe_gallery.models.siglip.region_space import AXES, FILE, RegionSpace

# Added to the words' variance along every axis, as a share of its mean, for words not among them.
OTHER_WORDS = 0.5


def fit(regions: np.ndarray) -> RegionSpace:
    """Principal axes of pictures × regions × 768, weighted by how much words ask along them."""
    names, texts = siglip.vocabulary()
    texts = texts - texts.mean(axis=0)
    centre = regions.mean(axis=(0, 1))
    centred = unit(regions - centre).reshape(-1, len(centre))
    asked, axes = np.linalg.eigh(texts.T @ texts)
    gains = np.sqrt(asked / asked.mean() + OTHER_WORDS)
    weigh, unweigh = (axes * gains) @ axes.T, (axes / gains) @ axes.T
    variances, axes = np.linalg.eigh(weigh @ (centred.T @ centred / len(centred)) @ weigh)
    # Half whitened, so that regions are alike by what they show more than by their setting.
    axes, damping = axes[:, ::-1][:, :AXES], variances[::-1][:AXES] ** 0.25
    from_region = weigh @ axes / damping
    flat = (regions - centre).reshape(centred.shape)
    length = np.linalg.norm(flat @ from_region, axis=1).mean()
    points = unit((regions - centre) @ from_region)
    space = RegionSpace(
        centre,
        from_region,
        from_text=unweigh @ axes * damping * length,
        spread=(points - points.mean(axis=1, keepdims=True)).std(axis=(0, 1)),
        names=np.array(names),
        things=unit(texts @ unweigh @ axes),
        usual=np.array([0.0, 1.0]),
    )
    best = space.presence(points)
    return replace(space, usual=np.array([best.mean(axis=0), best.std(axis=0)]))


def save(space: RegionSpace) -> None:
    arrays = {k: v if k == "names" else v.astype(np.float16) for k, v in asdict(space).items()}
    np.savez_compressed(FILE, **arrays)


if __name__ == "__main__":
    encoder = siglip.PictureEncoder()
    photos = (
        read_picture(path, EMBEDDING_EDGE) for path in sorted(Path(sys.argv[1]).rglob("*.jpg"))
    )
    save(fit(np.array([encoder.encode_with_regions(each.image)[1:] for each in photos])))
