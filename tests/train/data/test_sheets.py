import openpyxl
import pytest
from odf import opendocument, table, text

from dermwave import DermwaveError

ROWS = [
    ["Photo", "Diagnosis", "Patient"],
    ["Jürgen.jpg", "melanoma", "Küster"],
    ["b.jpg", "naevus", "Köster"],
    ["c.jpg", "naevus", "Küster"],
]


def write_xlsx(path, sheets, merged=()):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    workbook.save(path)


def write_ods(path, rows):
    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Sheet")
    for cells in rows:
        sheet.addElement(row := table.TableRow())
        for value in cells:
            row.addElement(cell := table.TableCell(valuetype="string"))
            cell.addElement(text.P(text=value))
    document.spreadsheet.addElement(sheet)
    document.save(str(path))


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "xlsx", "ods"])
def test_a_table_beside_class_folders_is_read_however_it_was_saved(folder, saved_as):
    folder.photos("melanoma/Jürgen.jpg", "nevus/b.jpg", "nevus/c.jpg")
    if saved_as == "xlsx":
        write_xlsx(folder.path / "labels.xlsx", {"Notes": [["Ask Jo"]], "Photos": ROWS})
        folder.table("\0lock", "~$labels.xlsx")
    elif saved_as == "ods":
        write_ods(folder.path / "labels.ods", ROWS)
    else:
        folder.table("".join("\t".join(row) + "\r\n" for row in ROWS), "labels.txt", saved_as)
    assert folder.groups() == ["Jürgen c", "b"]


def test_numbers_and_merged_cells(folder):
    folder.photos("1.jpg", "2.jpg", "3.jpg")
    rows = [["image", "label", "MRN"], [1, True, 7], [2, 0, None], [3, 0.0, 8]]
    write_xlsx(folder.path / "labels.xlsx", {"Photos": rows}, merged=["C2:C3"])
    assert folder.labels() == {"1": "melanoma", "2": "nevus", "3": "nevus"}
    assert folder.groups() == ["1 2", "3"]


@pytest.mark.parametrize("name", ["labels.xlsx", "labels.ods", "labels.numbers", "labels.csv"])
def test_a_table_that_cannot_be_read_is_not_passed_over_for_the_folders(folder, name):
    folder.photos("melanoma/a.jpg", "nevus/b.jpg")
    (folder.path / name).write_bytes(bytes(range(256)) + b"\0")
    with pytest.raises(DermwaveError, match=name):
        folder.load()
