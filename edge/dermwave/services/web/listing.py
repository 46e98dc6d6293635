"""The requests that show and amend what has been judged."""

import asyncio
from collections.abc import Iterator
from itertools import islice
from typing import Any

from dermwave.services.records.mole import Mole
from dermwave.services.records.record import Record
from dermwave.services.records.table import as_csv
from dermwave.services.web.handler import Handler, RefusalError
from dermwave.services.web.uploads import MAX_UPLOAD_BYTES
from dermwave.services.web.words import WORDS

_MOLES_SHOWN, _MOST_MOLES_SHOWN = 20, 500
_GONE = "it was deleted, or the Pi was restarted before it was saved"


class Listing(Handler):
    def mole(self, mole_id: str) -> Mole:
        if not (mole := self.clinic.register.moles.get(mole_id)):
            raise RefusalError(404, f"this mole is no longer listed: {_GONE}")
        return mole

    def record(self, record_id: str) -> Record:
        if not (record := self.clinic.register.records.get(record_id)):
            raise RefusalError(404, f"this photo is no longer listed: {_GONE}")
        return record

    def found(self) -> Iterator[Mole]:
        moles = self.clinic.register.search(self.get_argument("q", ""))
        if self.get_argument("uncleared", ""):
            return (mole for mole in moles if mole.needs_follow_up)
        return moles


class Page(Handler):
    is_page = True

    def get(self) -> None:
        self.render("index.html", max_bytes=MAX_UPLOAD_BYTES, count=_MOLES_SHOWN)

    head = get


class Moles(Listing):
    async def get(self) -> None:
        asked = self.get_argument("count", "")
        count = min(int(asked), _MOST_MOLES_SHOWN) if asked.isdecimal() else _MOLES_SHOWN
        self.write(await self.clinic.in_turn(self._list, count))

    async def delete(self) -> None:
        """Clears the list of all that is not saved."""
        await self.clinic.in_turn(lambda: self.clinic.delete(list(self.clinic.register.unsaved.values())))

    def _list(self, count: int) -> dict[str, Any]:
        register, moles = self.clinic.register, list(islice(self.found(), count + 1))
        cards = {
            mole.id: self.render_string("mole.html", mole=mole, namesakes=register.namesakes(mole)).decode()
            for mole in moles[:count]
        }
        return {
            "cards": list(cards.items()),
            "has_more": count < len(moles) <= _MOST_MOLES_SHOWN,
            "run": self.clinic.run,
            "saves": bool(register.path),
            "unsaved": {
                own_id: self._about(register.moles[record.label.mole_id])
                for own_id, record in register.unsaved.items()
            },
        }

    @staticmethod
    def _about(mole: Mole) -> dict[str, str]:
        """What the page needs to send a photo again or, if it cannot, to say what was lost."""
        title = WORDS["verdicts"][mole.visits[0].prediction.verdict]["title"]
        known_as = mole.name or mole.records[0].label.upload_name
        return {"mole_id": mole.id, "mole": mole.name, "summary": f"{known_as}: {title}"}


class OneMole(Listing):
    async def patch(self, mole_id: str) -> None:
        """Renames it, or joins it to the mole `join`."""

        def amend() -> None:
            other = self.get_argument("join", "")
            target = (other, self.mole(other).name) if other else (mole_id, self.mole_argument())
            self.clinic.register.move(self.mole(mole_id).records, *target)

        await self.clinic.in_turn(amend)

    async def delete(self, mole_id: str) -> None:
        await self.clinic.in_turn(lambda: self.clinic.delete(self.mole(mole_id).records))


class OnePhoto(Listing):
    async def post(self, record_id: str) -> None:
        """Tries again to save it."""
        await self.clinic.in_turn(lambda: self.clinic.save_again(self.record(record_id)))

    async def patch(self, record_id: str) -> None:
        """Makes it a mole of its own."""
        target = self.id_argument("mole_id"), self.mole_argument()
        await self.clinic.in_turn(lambda: self.clinic.register.move([self.record(record_id)], *target))

    async def delete(self, record_id: str) -> None:
        await self.clinic.in_turn(lambda: self.clinic.delete([self.record(record_id)]))


class Picture(Listing):
    async def get(self, record_id: str, kind: str) -> None:
        draw, media_type = {
            "view": (self.clinic.view, "image/jpeg"),
            "outline": (self.clinic.outlined, "image/jpeg"),
            "explanation": (self.clinic.explanation, "image/png"),
        }[kind]
        self.write(await self.clinic.drawn(draw, self.record(record_id)))
        self.set_header("Content-Type", media_type)


class Referral(Listing):
    is_page = True

    def get(self, mole_id: str) -> None:
        self.render("referral.html", mole=self.mole(mole_id))


class Table(Listing):
    async def get(self) -> None:
        moles = await self.clinic.in_turn(lambda: list(self.found()))
        self.write(await asyncio.to_thread(as_csv, moles))
        self.set_header("Content-Type", "text/csv; charset=utf-8")
        self.set_header("Content-Disposition", 'attachment; filename="dermwave-records.csv"')
