"""Errors a user can cause. Each message is one line that names the cause and the remedy."""


class GalleryError(Exception):
    """The base of every error a user can cause and mend."""


class NotFoundError(GalleryError):
    """A folder, picture, keyword or search that does not exist."""


class InvalidInputError(GalleryError):
    """A value or a file that cannot be used as it is."""


class LimitError(InvalidInputError):
    """Input past one of the limits in `urqe_gallery.limits`."""


class EncodingError(InvalidInputError):
    """A sheet that is not Unicode, or not in the encoding that was named for it."""


class UnreadablePictureError(GalleryError):
    """A file that holds no picture we can decode. The message is the reason, without the path."""


class StorageError(GalleryError):
    """Something could not be written or read: a full disk, no permission, a busy library."""


class DamagedLibraryError(StorageError):
    """The library's database is damaged."""


class DamagedDerivedError(StorageError):
    """Thumbnails or vectors are damaged. They can be made again, so no backup is called for."""


class WorkerError(StorageError):
    """A worker process cannot go on, whichever picture it is given."""


class NewerLibraryError(StorageError):
    """The library was written by a later version, and is left untouched."""


class SemanticModelError(GalleryError):
    """The semantic model could not be installed or loaded."""


class DamagedModelError(SemanticModelError):
    """One of the installed model's files is not what was installed."""


class CancelledError(GalleryError):
    """Raised by a progress callback to stop the job that called it."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")
