"""Write reference_vectors.npz with `transformers`, which the project does not depend on.

In an environment with torch, transformers and pillow:

    python tests/models/make_reference.py [FOLDER_WITH_THE_PUBLISHED_MODEL]
"""

import sys
from pathlib import Path

MODEL = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
HERE = Path(__file__).resolve().parent
PICTURES = [
    "farm_animals/dog.jpg",
    "landmarks/eiffelTower.jpg",
    "planets/saturn.jpg",
    "skimage/brick.jpg",
    "tools/hammer1.jpg",
    "underwater/sea1.jpg",
]
PHRASES = [
    "dog on a beach at dusk",
    "Hund am Strand",
    "海辺の犬",
    "Crème brûlée, 2 € 🍮",
    "the Eiffel Tower",
    "a very long walk " * 30 + "home",
]
TEXTS = [f"a photo of {phrase}." for phrase in PHRASES]


def main() -> None:
    import numpy as np
    import torch
    from PIL import Image
    from transformers import AutoModel, AutoProcessor

    source = sys.argv[1] if len(sys.argv) > 1 else MODEL
    model = AutoModel.from_pretrained(source, revision=REVISION, use_safetensors=True)
    processor = AutoProcessor.from_pretrained(source, revision=REVISION, backend="pil")
    samples = HERE.parents[1] / "sample_images"
    inputs = processor(
        text=[text.lower() for text in TEXTS],
        images=[Image.open(samples / name).convert("RGB") for name in PICTURES],
        padding="max_length",
        max_length=64,
        truncation=True,
        return_tensors="pt",
    )
    with torch.no_grad():
        outputs = model(input_ids=inputs["input_ids"], pixel_values=inputs["pixel_values"])
    np.savez_compressed(
        HERE / "reference_vectors.npz",
        pictures=PICTURES,
        phrases=TEXTS,
        picture_vectors=outputs.image_embeds.numpy(),
        phrase_vectors=outputs.text_embeds.numpy(),
    )


if __name__ == "__main__":
    main()
