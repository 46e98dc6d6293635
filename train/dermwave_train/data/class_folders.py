"""What the folders above a photo say of its class and of its patient."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

from dermwave.errors import DermwaveError
from dermwave_train.data.claims import CONFLICT, Claim, settle
from dermwave_train.data.columns import TICKED, UNTICKED
from dermwave_train.data.folder_names import is_collection, mentions_collection
from dermwave_train.data.glossary import Glossary
from dermwave_train.data.labelling import unexplained_code
from dermwave_train.data.photos import Folders
from dermwave_train.data.text import in_words, normal
from dermwave_train.data.vocabulary import ANY_NATURE, DIAGNOSES
from dermwave_train.data.wording import UNKNOWN, Reading

_PHOTOS_OF_A_PATIENT = 20
"""Folders that hold more than this on average are taken for clinics or batches."""
_PATIENTS_FOLDER = re.compile(r"(?:patient|pat|pt|p|subject|case|mrn|ip|il) ?\d+")
_OCCASION = re.compile(r"(?:19|20)\d\d(?:\W?\d\d){0,2}|(?:visit|lesion|mole|day) ?\d+")


class FolderTree:
    """Is given the folders of each photo, from the source's root down."""

    def __init__(self, places: Iterable[Folders], glossary: Glossary) -> None:
        self._glossary = glossary
        self._places = Counter(places)
        self._photos_below: Counter[Folders] = Counter()
        self._children: dict[Folders, set[str]] = defaultdict(set)
        for place, photos in self._places.items():
            for depth, name in enumerate(place):
                self._photos_below[place[: depth + 1]] += photos
                self._children[place[:depth]].add(name)
        self._classes_in = cache(self._find_classes_in)
        self._classes = cache(self._find_classes)
        self.patient = cache(self._find_patient)

    def claims(self, place: Folders) -> tuple[Claim, ...]:
        """For a photo that has no other label."""
        classes = self._classes(place)
        if not classes:
            name = next((name for name in reversed(place) if not is_collection(name)), "/".join(place))
            claim = self._claim(name)
            unknown = Claim(name, "a folder's name", Reading(None, UNKNOWN))
            return () if not claim else (unknown if claim.reading.diagnosis else claim,)
        below = filter(None, map(self._claim, place[min(classes) + 1 :]))
        return (*classes.values(), *(claim for claim in below if claim.reading.natures != ANY_NATURE))

    def claims_beside_table(self, place: Folders) -> tuple[Claim, ...]:
        """A number, or a folder that holds every photo, is no class when a table says otherwise."""
        return tuple(
            claim
            for depth, claim in self._classes(place).items()
            if not (self._is_everyday_name(claim) or self._holds_all(place[: depth + 1]))
        )

    def refuse_other_codes(self, source: str) -> None:
        for folder in {place[: depth + 1] for place in self._places for depth in self._classes(place)}:
            if message := self._other_codes_beside(folder):
                raise DermwaveError(f"{source} {message}")

    def _other_codes_beside(self, folder: Folders) -> str | None:
        """Beside a folder 2, the folder 1 is more likely a patient than a class."""
        siblings = self._children[folder[:-1]]
        return unexplained_code(siblings, self._glossary) if folder[-1].isdecimal() else None

    def _claim(self, name: str) -> Claim | None:
        return self._glossary.claim(name, "a folder's name")

    def _holds_all(self, folder: Folders) -> bool:
        return self._photos_below[folder] == self._photo_count

    @cached_property
    def _photo_count(self) -> int:
        return self._places.total()

    def _is_everyday_name(self, claim: Claim) -> bool:
        """Folders are called "moles" or "1" for many reasons besides their class."""
        words = normal(claim.text)
        return claim.reading.diagnosis is DIAGNOSES["mole"] or words.isdecimal() or words in TICKED | UNTICKED

    def _find_classes_in(self, folder: Folders) -> dict[str, Claim]:
        claims = filter(None, map(self._claim, self._children.get(folder, ())))
        return {claim.text: claim for claim in claims if claim.reading.diagnosis}

    @cached_property
    def _above_a_class(self) -> set[Folders]:
        return self._with_parents(
            folder
            for folder in self._children
            if not all(map(self._is_everyday_name, self._classes_in(folder).values()))
        )

    @cached_property
    def _titles(self) -> set[Folders]:
        """Folders such as a project's "melanoma", which stand alone and hold classes that differ."""
        forks = (folder for folder in self._children if self._has_differing_classes(folder))
        return {
            folder
            for folder in self._with_parents(forks)
            if folder and len(self._classes_in(folder[:-1])) == 1 and not self._covers_all_below(folder)
        }

    def _has_differing_classes(self, folder: Folders) -> bool:
        claims = tuple(c for c in self._classes_in(folder).values() if not self._is_everyday_name(c))
        return settle(claims).objection == CONFLICT

    def _covers_all_below(self, folder: Folders) -> bool:
        own, below = self._claim(folder[-1]), self._classes_in(folder).values()
        return bool(own and below and all(settle((own, claim)).objection != CONFLICT for claim in below))

    @staticmethod
    def _with_parents(folders: Iterable[Folders]) -> set[Folders]:
        return {folder[:depth] for folder in folders for depth in range(len(folder) + 1)}

    def _find_classes(self, place: Folders) -> dict[int, Claim]:
        """The class folders on the way to a photo, by depth."""
        named = {
            depth: claim
            for depth, name in enumerate(place)
            if (claim := self._classes_in(place[:depth]).get(name)) and place[: depth + 1] not in self._titles
        }
        if plain := {depth: claim for depth, claim in named.items() if not self._is_everyday_name(claim)}:
            return plain
        for depth, claim in named.items():
            if place[: depth + 1] not in self._above_a_class and self._stands_as_class(place[:depth], claim):
                return {depth: claim}
        return {}

    def _stands_as_class(self, parent: Folders, claim: Claim) -> bool:
        if claim.reading.diagnosis is DIAGNOSES["mole"]:
            return any(
                c.reading.diagnosis is not DIAGNOSES["mole"] for c in self._classes_in(parent).values()
            )
        return self._glossary.defines(claim.text) or all(map(is_collection, parent))

    def _find_patient(self, place: Folders) -> str | None:
        """The name of the folder that is taken for one patient's, under whichever class it lies."""
        classes = {
            depth for depth in self._classes(place) if not self._other_codes_beside(place[: depth + 1])
        }
        below = [
            name
            for depth, name in enumerate(place)
            if classes and depth > min(classes) and not is_collection(name)
            if depth not in classes or re.search(r"\d", name)  # "mel_017" is a case, "nodular melanoma" not.
        ]
        above = place[: min(classes, default=len(place))]
        numbered = [name for name in above if _PATIENTS_FOLDER.fullmatch(in_words(name))]
        small = [name for depth, name in enumerate(above) if place[: depth + 1] in self._small_folders]
        names = map(normal, numbered + below + small)
        return min(names, key=lambda name: bool(_OCCASION.fullmatch(name)), default=None)

    @cached_property
    def _small_folders(self) -> set[Folders]:
        """Those that lie side by side and hold a few photos each, as patients' folders do."""
        small = set()
        for parent, names in self._children.items():
            classes = {name for name in self._classes_in(parent) if not name.isdecimal()}
            folders = {(*parent, name) for name in names - classes if not mentions_collection(name)}
            photos = sum(self._photos_below[folder] for folder in folders)
            if len(folders) > 1 and photos <= _PHOTOS_OF_A_PATIENT * len(folders):
                small |= folders
        return small
