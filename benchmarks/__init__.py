"""The product measured beside its peers. Run `python -m benchmarks --help`."""

import os

# The peers' runtimes report usage unless told not to before they start.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
