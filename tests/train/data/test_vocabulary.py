from pathlib import Path

from dermwave_train.data.headers import ROLES
from dermwave_train.data.vocabulary import VOCABULARY
from dermwave_train.data.wording import read_wording

DOCS = (Path(__file__).parents[3] / "docs/data.md").read_text(encoding="utf-8")


def test_the_docs_show_the_whole_vocabulary():
    rows = [
        f"| {d.name} | {f'`{d.label}`' if d.label else 'none'} | {', '.join(d.synonyms)} |"
        for d in VOCABULARY
    ]
    table = DOCS.partition("| Diagnosis | Class | Also written |\n|---|---|---|\n")[2].partition("\n\n")[0]
    assert table.splitlines() == rows


def test_the_docs_show_every_role():
    assert [role for role in ROLES if f"| `{role}` |" not in DOCS] == []


def test_every_term_means_its_own_diagnosis():
    terms = {term: diagnosis for diagnosis in VOCABULARY for term in (diagnosis.name, *diagnosis.synonyms)}
    assert len(terms) == sum(1 + len(diagnosis.synonyms) for diagnosis in VOCABULARY)
    assert {term: read_wording(term.upper()).diagnosis for term in terms} == terms
