from tests.library.scenes import album, library, stocked  # noqa: F401
