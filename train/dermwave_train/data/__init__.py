"""Tables and folders -> labelled photos.

`sheets`, `columns` and `tables` make entries of a file, and `class_folders` of folders. `wording` reads their
words by the `vocabulary`, and `claims` settles them. `sources` joins what one DATA argument holds, and
`loading` merges the sources into a `DataSet`. `files` and `perceptual` know a photo again.
"""

from dermwave_train.data.dataset import DataSet, Sample
from dermwave_train.data.loading import load_dataset
from dermwave_train.data.vocabulary import CANCERS, LABELS, OTHER_LABELS, Label

__all__ = ["CANCERS", "LABELS", "OTHER_LABELS", "DataSet", "Label", "Sample", "load_dataset"]
