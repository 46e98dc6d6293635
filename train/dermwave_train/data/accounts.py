"""Tells the user what was made of each source, and what to type for the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from dermwave_train.data.claims import CONFLICT, settle
from dermwave_train.data.glossary import option
from dermwave_train.data.identity import PUBLIC_ID, clinic_of
from dermwave_train.data.sources import Source
from dermwave_train.data.vocabulary import Diagnosis

_WORDS_SHOWN = 5


def account_of(source: Source) -> dict[str, Any]:
    rulings = (settle(entry.claims) for entry in source.entries)
    words = Counter(f"{r.claim.text!r} is {_meaning(r.diagnosis)}" for r in rulings if r.claim)
    tables = [
        f"{table.name}: " + "; ".join(f"{role}: {', '.join(found)}" for role, found in table.columns.items())
        for table in source.tables
    ]
    account = {
        "labels_from": source.formats,
        "tables": tables,
        "ignored_files": source.ignored,
        "words": [f"{word}: {count}" for word, count in words.most_common()],
        "patients_from": _patients_from(source),
    }
    return {key: value for key, value in account.items() if value}


def _meaning(diagnosis: Diagnosis | None) -> str:
    if diagnosis is None:
        return "no label"
    return diagnosis.name if diagnosis.name == diagnosis.label else f"{diagnosis.name} ({diagnosis.label})"


def _patients_from(source: Source) -> str:
    ways = [
        f"the {role} column {header} of {table.name}"
        for role in ("patient", "lesion")
        for table in source.tables
        for header in table.columns.get(role, ())
    ]
    ways += ["the folders' names"] if source.has_patient_folders else []
    if not ways:
        return "nowhere, so each photo counts as a patient"
    unknown = sum(not (entry.patients or entry.lesions) for entry in source.entries)
    return ", ".join(ways) + (f"; {unknown} photos have no id and count as a patient each" if unknown else "")


def hints_for(sources: list[Source]) -> Iterator[str]:
    rulings = [settle(claims) for claims in dict.fromkeys(e.claims for s in sources for e in s.entries)]
    if words := list(dict.fromkeys(r.claim.text for r in rulings if r.claim and not r.diagnosis)):
        options = " ".join(option("label", word, "DIAGNOSIS") for word in words[:_WORDS_SHOWN])
        yield f"to say what a label means, type {options}{' and so on' if words[_WORDS_SHOWN:] else ''}"
    if any(ruling.objection == CONFLICT for ruling in rulings):
        yield "to take labels from one column alone, give its table as DATA and type --column label=HEADER"
    for source in sources:
        unused = [header for table in source.tables for header in table.columns.get("ignored", ())]
        if source.ignored and not any(entry.patients for entry in source.entries):
            yield f"{source.name} has no patient ids, and these were passed over: {'; '.join(source.ignored)}"
        if unused and not any(entry.patients or entry.lesions for entry in source.entries):
            yield (
                f"{source.name} has no patient ids; if one of the columns {', '.join(dict.fromkeys(unused))} "
                "holds them, type --column patient=HEADER"
            )
    if shared := _patients_at_several_clinics(sources):
        yield (
            f"{shared} patient ids occur in several sources, and were taken for different people; "
            "if they are the same, give one folder that holds those sources"
        )


def _patients_at_several_clinics(sources: list[Source]) -> int:
    clinics = defaultdict(set)
    for source in sources:
        clinic = clinic_of(source)
        for patient in {patient for entry in source.entries for patient in entry.patients}:
            clinics[patient].add(clinic)
    return sum(len(found) > 1 and not PUBLIC_ID.fullmatch(patient) for patient, found in clinics.items())
