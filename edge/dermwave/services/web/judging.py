"""The requests that judge a photo: a program's, the page's and the camera's."""

import base64
from dataclasses import asdict
from datetime import datetime
from typing import Any

from dermwave.camera import Camera
from dermwave.model.explanation import explain
from dermwave.model.rounding import score_text, threshold_text
from dermwave.services.records.record import Label, Record
from dermwave.services.web.handler import MAX_NAME_LENGTH, Handler, new_id
from dermwave.services.web.uploads import Upload


class Predict(Upload):
    """For programs. It leaves nothing behind, unless there is a folder to save to."""

    async def judge(self, name: str, photo: bytes) -> None:
        self.write(await self.clinic.in_turn(self._answer, name, photo) | {"image": name})

    def _answer(self, name: str, photo: bytes) -> dict[str, Any]:
        model, with_picture = self.clinic.model, "explain" in self.request.query_arguments
        explainable = with_picture and model.metadata.feature_set.trait_of
        prediction, picture = explain(model, photo) if explainable else (model.predict(photo), None)
        answer = asdict(prediction)
        if self.clinic.register.path and prediction.verdict != "error":
            label = Label(new_id(), new_id(), "", name[:MAX_NAME_LENGTH], datetime.now().astimezone())
            answer |= _about_saving(self.clinic.add(label, photo, prediction))
        if with_picture:
            answer |= {
                "threshold": model.threshold,
                "picture": picture and base64.b64encode(picture).decode(),
            }
            if prediction.score is not None:
                answer["score_text"] = score_text(prediction.score, model.threshold)
                answer["threshold_text"] = threshold_text(model.threshold)
        return answer


class Photos(Upload):
    async def judge(self, name: str, photo: bytes) -> None:
        record = await self.clinic.in_turn(self.clinic.add, self.label(name), photo)
        self.write(asdict(record.prediction) | _about_saving(record) | {"run": self.clinic.run})


class Capture(Handler):
    def initialize(self, camera: Camera) -> None:
        self._camera = camera

    async def post(self) -> None:
        record = await self.clinic.capture(self._camera, self.label("camera"))
        self.write(asdict(record.prediction) | _about_saving(record) | {"image": "camera"})


class Preview(Capture):
    async def post(self) -> None:
        self.write(await self.clinic.preview(self._camera))
        self.set_header("Content-Type", "image/jpeg")


def _about_saving(record: Record) -> dict[str, Any]:
    return {
        "id": record.label.id,
        "mole_id": record.label.mole_id,
        "saved": record.is_saved,
        "save_error": record.save_error,
    }
