"""Which model this is: its pinned files and its dimensions."""

from typing import NamedTuple

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"


class PinnedFile(NamedTuple):
    name: str
    size: int
    sha256: str


TOKENIZER = PinnedFile(
    "tokenizer.model",
    4_241_003,
    "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
)
WEIGHTS = PinnedFile(
    "model.safetensors",
    1_500_800_904,
    "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
)
DOWNLOAD_BYTES = TOKENIZER.size + WEIGHTS.size
# The weights are kept as float16, beside the starter vocabulary's vectors of about 2 MB.
INSTALLED_BYTES = TOKENIZER.size + WEIGHTS.size // 2 + 2_000_000

LAYERS = 12
WIDTH = 768
HEADS = 12
NORM_EPSILON = 1e-6
SIDE = 224
PATCH = 16
TOKENS = 64

EMBEDDING_SIZE = WIDTH

# Stored with every vector. Change it whenever the same picture or text would get other numbers.
MODEL_ID = f"{REPOSITORY}@{REVISION[:8]}"
