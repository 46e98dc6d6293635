"""The errors whose message is meant for the user."""


class DermwaveError(Exception):
    """A wrong call or bad input. The command line prints the message and exits with status 2."""


class ModelError(DermwaveError):
    """A model file is missing, damaged, foreign or too new."""


class PortableModelError(ModelError):
    """A file that `export --portable` wrote was given in place of a model."""


class PhotoError(DermwaveError):
    """A photo could not be read."""


class UnusablePhotoError(DermwaveError):
    """A photo was read, but cannot be judged. The message says what to do."""
