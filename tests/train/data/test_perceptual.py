import io
from types import SimpleNamespace

import pytest
from PIL import Image, ImageDraw, ImageOps

from dermwave.imaging.decode import open_image
from dermwave.synthetic import draw_lesion
from dermwave_train.data import load_dataset
from dermwave_train.data.perceptual import matching_marks, perceptual_mark
from dermwave_train.evaluation.verdicts import groups_seen_by


def saved(image, image_format="JPEG", **options):
    file = io.BytesIO()
    image.save(file, image_format, **options)
    return file.getvalue()


def mark_of(file):
    with open_image(file) as image:
        return perceptual_mark(image)


def match(file, other):
    return bool(matching_marks([mark_of(file)], [mark_of(other)]))


def lay_out(folder, photos):
    for name, photo in photos.items():
        (folder.path / name).parent.mkdir(parents=True, exist_ok=True)
        photo.save(folder.path / name)
    return folder


def model_that_holds(marks):
    return SimpleNamespace(metadata=SimpleNamespace(training_hashes=" ".join(sorted(marks))))


def marks_in(dataset):
    return {mark for sample in dataset.samples for mark in sample.fingerprints}


def test_the_marks_that_released_models_hold_still_match(mole):
    mark = mark_of(saved(mole, "PNG"))
    assert len(mark) == 12
    assert matching_marks([mark], ["~7zTMcaUDsXE"])


@pytest.mark.parametrize("size", [(200, 150), (224, 224), (603, 451), (2000, 1500)])
@pytest.mark.parametrize("options", [{"quality": 50}, {"quality": 95}, {"image_format": "PNG"}])
def test_a_resized_copy_matches(mole, size, options):
    assert match(saved(mole.resize(size), **options), saved(mole))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_matches_its_upright_copy_whatever_exif_says(mole, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    tagged = saved(mole, exif=exif)
    assert match(saved(ImageOps.exif_transpose(Image.open(io.BytesIO(tagged)))), tagged)


def test_moles_in_the_same_black_surround_do_not_match():
    hole = Image.new("L", (600, 450))
    ImageDraw.Draw(hole).ellipse((130, 50, 490, 410), 255)
    black = Image.new("RGB", hole.size)
    marks = [mark_of(saved(Image.composite(draw_lesion(seed), black, hole))) for seed in range(12)]
    assert len(set(marks)) == 12
    assert matching_marks(marks, marks) == {(mark, mark) for mark in marks}


def test_flat_tiny_and_damaged_pictures_have_no_mark(mole):
    flat = [Image.new("RGB", (300, 200), colour) for colour in ("black", "white", "tan")]
    plain = [*flat, Image.linear_gradient("L"), Image.radial_gradient("L"), mole.resize((120, 90))]
    assert {mark_of(file) for file in [*map(saved, plain), saved(mole)[:4000]]} == {None}


def test_copies_share_a_lesion_and_a_group_and_keep_their_labels(folder, mole):
    photos = {
        "a.jpg": mole,
        "b.png": mole.resize((300, 225)),
        "c.jpg": draw_lesion(2),
        "d.jpg": draw_lesion(3),
    }
    lay_out(folder, photos).table("image,label,patient\na,melanoma,1\nb,nevus,2\nc,nevus,2\nd,nevus,3\n")
    dataset = folder.load()
    assert dataset.labels.tolist() == ["melanoma", "nevus", "nevus", "nevus"]
    assert (dataset.lesions.tolist(), dataset.groups.tolist()) == ([0, 0, 1, 2], [0, 0, 0, 1])
    assert list(dataset.notes.values()) == [[f"{folder.path / 'a.jpg'} and {folder.path / 'b.png'}"]]


def test_drawn_moles_stay_apart(clinic):
    assert len(set(load_dataset([clinic]).lesions)) == 40


def test_a_model_knows_a_copy_by_its_look_and_an_older_model_by_its_bytes(folder, mole):
    trained = lay_out(folder / "first", {"nevus/a.jpg": mole}).load()
    later = lay_out(folder / "later", {"nevus/b.jpg": draw_lesion(2), "nevus/c.jpg": mole.resize((250, 250))})
    assert groups_seen_by(model_that_holds(marks_in(trained)), later.load()) == {1}
    older = model_that_holds([trained.samples[0].digest[:12]])
    assert (groups_seen_by(older, trained), groups_seen_by(older, later.load())) == ({0}, set())


def test_real_photos_match_their_own_copies_only(real_photos):
    marks = [mark_of(photo) for photo in real_photos]
    copies = [mark_of(saved(Image.open(p).resize((256, 256)))) for p in real_photos]
    assert matching_marks(copies, marks) == set(zip(copies, marks, strict=True))


def test_the_unseen_fixtures_match_no_photo_that_they_came_from(real_data, unseen_photos, four_classes):
    trained = model_that_holds(marks_in(load_dataset([real_data / "ham10000"])))
    assert groups_seen_by(trained, load_dataset([unseen_photos, *four_classes])) == set()
