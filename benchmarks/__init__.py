"""The product measured beside its peers. Run `python -m benchmarks --help`."""

import os

# The peers' runtimes report usage unless told not to before they start.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Printed text is read only by the benchmark of that name.
os.environ["URQE_GALLERY_OCR"] = "0"
