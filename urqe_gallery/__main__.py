"""`python -m urqe_gallery` is `urqe-gallery`."""

from urqe_gallery.cli import main

main()
