"""Why a photo got its score: the parts of the lesion that raised it, and each trait's share in it."""

from dermwave.errors import DermwaveError
from dermwave.imaging.frame import Photo
from dermwave.model.explanation.occlusion import score_drops
from dermwave.model.explanation.ordinary import ordinary_mole
from dermwave.model.explanation.page import QUIET, Page
from dermwave.model.explanation.picture import draw_photo, draw_shares
from dermwave.model.explanation.shares import trait_shares
from dermwave.model.prediction import Prediction
from dermwave.model.rounding import score_text, threshold_text
from dermwave.model.screening import Model

_NAME_LENGTH = 44  # What a line holds.


def require_explainable(model: Model) -> None:
    _traits(model)


def explain(model: Model, photo: Photo) -> tuple[Prediction, bytes | None]:
    """The prediction, and its picture as a PNG. A photo that was not judged has no picture."""
    traits, threshold = _traits(model), model.threshold
    prediction, evidence = model.examine(photo)
    if evidence is None or prediction.score is None:
        return prediction, None
    drops = score_drops(model, evidence.lesion, prediction.score)
    ordinary = ordinary_mole(model.metadata)
    shares = trait_shares(model.score, traits, evidence.row, ordinary.row)

    page = Page()
    page.line(prediction.verdict.replace("_", " ").capitalize(), size=36)
    page.line(f"Score {score_text(prediction.score, threshold)}, threshold {threshold_text(threshold)}")
    if prediction.image:
        page.line(ascii(prediction.image)[1:-1][-_NAME_LENGTH:], QUIET)
    page.skip()
    draw_photo(page, evidence.lesion, drops, threshold)
    page.skip()
    draw_shares(page, shares, ordinary.description, threshold)
    page.skip()
    page.line("The score is not a risk,", QUIET)
    page.line("and no verdict rules out melanoma.", QUIET)
    return prediction, page.png()


def _traits(model: Model) -> list[str]:
    """The trait of each of the model's features."""
    features = model.metadata.feature_set
    if features.trait_of is None:
        raise DermwaveError(
            f"a model on the {features.name} features uses no outline or traits, so it has none to show"
        )
    return list(map(features.trait_of, features.names))
