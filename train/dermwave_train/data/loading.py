"""Merges any number of sources: each photo once, and nothing dropped in silence."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from dermwave.errors import DermwaveError
from dermwave_train.data.accounts import account_of, hints_for
from dermwave_train.data.claims import CONFLICT, settle
from dermwave_train.data.dataset import DataSet, Sample
from dermwave_train.data.entries import Entry
from dermwave_train.data.files import PhotoFile, examine_all
from dermwave_train.data.glossary import Glossary
from dermwave_train.data.identity import Ids, Partition, clinic_of, isic_numbers
from dermwave_train.data.perceptual import matching_marks
from dermwave_train.data.photos import ISIC_ID
from dermwave_train.data.sources import Source, read_source
from dermwave_train.data.text import in_words
from dermwave_train.data.vocabulary import DIAGNOSES, Diagnosis
from dermwave_train.data.wording import UNKNOWN


def load_dataset(
    paths: Sequence[Path], columns: Iterable[tuple[str, str]] = (), labels: Iterable[tuple[str, str]] = ()
) -> DataSet:
    """Reads and merges folders and label files.

    `columns` are pairs of a role and a header, and `labels` pairs of words and a diagnosis.
    """
    glossary = Glossary(columns, labels)
    sources = [read_source(path, name, glossary) for path, name in _source_names(paths).items()]
    if unmet := glossary.unmet_headers.values():
        raise DermwaveError(f"--column: no table has the header {', '.join(map(repr, unmet))}")
    merger = _Merger(sources)
    samples, close_ups = merger.samples()
    diagnoses = (settle(entry.claims).diagnosis for source in sources for entry in source.entries)
    return DataSet(
        samples,
        close_ups,
        formats=[f"{source.name}: {name}" for source in sources for name in source.formats],
        listed=Counter((diagnosis and diagnosis.label) or "unknown" for diagnosis in diagnoses),
        notes={note: names for note, names in merger.notes.items() if names},
        hints=list(hints_for(sources)),
        accounts={source.name: account_of(source) for source in sources},
    )


def _source_names(paths: Sequence[Path]) -> dict[Path, str]:
    """Each source's folder's name, with as much of its path as tells it from the others."""
    given = {path.resolve() if path.is_dir() else path.parent.resolve() / path.name: path for path in paths}
    folders = {path: path if path.is_dir() else path.parent for path in given}
    sharers = Counter(folders.values())
    places = {path: (path if sharers[folder] > 1 else folder).parts for path, folder in folders.items()}

    def name(place: tuple[str, ...]) -> str:
        tails = (place[-length:] for length in range(1, len(place) + 1))
        unique = (t for t in tails if sum(other[-len(t) :] == t for other in places.values()) == 1)
        return "/".join(next(unique, place))

    return {given[path]: name(place) for path, place in places.items()}


class _Copy(NamedTuple):
    source: str
    entry: Entry
    file: PhotoFile


class _Merger:
    def __init__(self, sources: list[Source]) -> None:
        self.notes: dict[str, list[str]] = defaultdict(list)
        self._photos, self._lesions, self._groups = Partition(), Partition(), Partition()
        self._copies: list[_Copy] = []
        self._examined = examine_all(entry.files for source in sources for entry in source.entries)
        by_clinic: dict[str, list[Entry]] = defaultdict(list)
        for source in sources:
            by_clinic[clinic_of(source)] += source.entries + source.bystanders
        ids = {clinic: Ids(clinic, entries) for clinic, entries in by_clinic.items()}
        for source in sources:
            self._add(source, ids[clinic_of(source)])
        self._link_lookalikes()

    def _add(self, source: Source, ids: Ids) -> None:
        self.notes["left out, in no label table"] += map(str, source.unlisted)
        for entry in source.entries:
            file = self._examined[entry.files]
            if isinstance(file, PhotoFile):
                self._copies.append(_Copy(source.name, entry, file))
                self._photos.join([file.digest, *isic_numbers(entry)[:1]])
                self._link(entry, ids, file.digest)
            else:
                self.notes[f"left out, {file}"].append(str(entry))
                self._link(entry, ids)  # The row may be all that ties a lesion to its patient.
        for entry in source.bystanders:
            self._link(entry, ids)

    def _link(self, entry: Entry, ids: Ids, *digest: str) -> None:
        lesion = [*digest, *isic_numbers(entry), *ids.lesions(entry)]
        self._lesions.join(lesion)
        self._groups.join([*lesion, *ids.patients(entry)])

    def _link_lookalikes(self) -> None:
        """They are not merged, so a false match costs no photo and no label."""
        owners = {mark: copy.file.digest for copy in self._copies for mark in copy.file.fingerprints}
        pictures = Partition()
        for copy in self._copies:
            pictures.join([copy.file.digest, *(owners[mark] for mark in copy.file.fingerprints)])
        for marks in matching_marks(owners, owners):
            pictures.join(owners[mark] for mark in marks)
        by_picture: dict[int, dict[int, _Copy]] = defaultdict(dict)
        for copy in self._copies:
            digest = copy.file.digest
            by_picture[pictures.number(digest)].setdefault(self._photos.number(digest), copy)
        for photos in (photos.values() for photos in by_picture.values() if len(photos) > 1):
            self._lesions.join(copy.file.digest for copy in photos)
            self._groups.join(copy.file.digest for copy in photos)
            self.notes["sets of photos that look the same, each taken for one lesion"].append(
                " and ".join(str(copy.file.path) for copy in photos)
            )

    def samples(self) -> tuple[list[Sample], list[Sample]]:
        """The dermoscopy photos and the close-ups."""
        by_photo = defaultdict(list)
        for copy in self._copies:
            by_photo[self._photos.number(copy.file.digest)].append(copy)
        samples, without_dermatoscope = [], []
        for copies in by_photo.values():
            copies.sort(key=lambda copy: not _is_original(copy.file.path))
            if {copy.entry.is_dermoscopy for copy in copies} - {None} == {False}:
                without_dermatoscope.append(copies)
            elif diagnosis := self._diagnose([copy.entry for copy in copies]):
                samples.append(self._sample(copies, diagnosis))
        # Numbered last, so that the samples' numbers do not depend on them.
        return samples, list(map(self._close_up, without_dermatoscope))

    def _diagnose(self, entries: list[Entry]) -> Diagnosis | None:
        claims = tuple(claim for entry in entries for claim in entry.claims)
        diagnosis, claim, objection = settle(claims)
        if objection == CONFLICT:
            accounts = (
                f"{entry} is {' and '.join(map(str, entry.claims))}" for entry in entries if entry.claims
            )
            self.notes[f"left out, {objection}"].append(" but ".join(accounts))
        elif not (diagnosis and claim):
            self.notes[f"left out, {objection}"] += map(str, entries)
        else:
            self.notes["repeats, counted once"] += map(str, entries[1:])
            if diagnosis.is_vague:
                self.notes[f'"{in_words(claim.text)}" taken to mean {diagnosis.label}'].append(
                    entries[0].image
                )
            for unread in (other for other in claims if other.reading.objection == UNKNOWN):
                self.notes[f"labelled {claim}, as {unread} is unknown"].append(str(entries[0]))
        return diagnosis

    def _close_up(self, copies: list[_Copy]) -> Sample:
        self.notes["left out, not dermoscopy"] += (str(copy.entry) for copy in copies)
        ruling = settle(tuple(claim for copy in copies for claim in copy.entry.claims))
        return self._sample(copies, ruling.diagnosis or DIAGNOSES["other"])

    def _sample(self, copies: list[_Copy], diagnosis: Diagnosis) -> Sample:
        source, entry, file = copies[0]
        for copy in copies[1:]:
            entry.learn_from(copy.entry)
        return Sample(
            path=file.path,
            label=diagnosis.label or "other",
            diagnosis=diagnosis.name,
            source=source,
            size=file.size,
            digest=file.digest,
            fingerprints=file.fingerprints.union(*(copy.file.fingerprints for copy in copies[1:])),
            lesion=self._lesions.number(file.digest),
            group=self._groups.number(file.digest),
            skin_tone=entry.skin_tone,
            credit=entry.credit,
            findings=entry.findings,
        )


def _is_original(path: Path) -> bool:
    """False if the name adds something to an ISIC id, as an augmented copy's does."""
    name = path.stem.removesuffix("_downsampled")
    return bool(ISIC_ID.fullmatch(name)) or not ISIC_ID.search(name)
