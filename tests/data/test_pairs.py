import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import drawn_pair, save, write_pairs
from tfs2f import Tfs2fError
from tfs2f.data.pairs import find_pairs, readable
from tfs2f.images import contact_sheet

LAYOUTS = {
    "cuhk": [
        ("Training sketch/F2-005-01-sz1.jpg", "Training photo/f-005-01.jpg"),
        ("Testing sketch/m1-005-01-sz1.jpg", "Testing photo/m1-005-01.JPG"),
        ("Testing sketch/m-005-01-sz1.jpg", "Testing photo/m-005-01.jpg"),
    ],
    "cuhk archives": [
        (
            "CUHK_training_cropped_sketches/sketches/M2-008-01-sz1.jpg",
            "CUHK_training_cropped_photos/photos/m-008-01.jpg",
        )
    ],
    "fs2k": [
        ("sketch/sketch1/sketch0001.jpg", "photo/photo1/image0001.jpg"),
        ("sketch/sketch2/sketch0001.png", "photo/photo2/image0001.jpg"),
    ],
    "same names": [
        ("sketches/Zoë 2.png", "photos/zoë 2.jpg"),
        ("sketches/10.png", "photos/10.png"),
    ],
    "capitals within a name": [("sketches/McKay.png", "photos/mckay.png")],
    "one folder": [("1_sketch.png", "1_photo.png"), ("2_sketch.png", "2_photo.png")],
    "sketches and images": [("sketches/1.png", "images/1.png")],
    "unnamed, sketches first": [("trainA/1.png", "trainB/1.png"), ("testA/1.png", "testB/1.png")],
    "unnamed, photos first": [("B/1.png", "A/1.png"), ("B/2.png", "A/2.png")],
}


def found(root):
    return {(pair.sketch.path, pair.photo.path) for pair in find_pairs(root)}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_pair_by_name(tmp_path, layout, caplog):
    write_pairs(tmp_path, LAYOUTS[layout])
    (tmp_path / "Thumbs.db").touch()
    assert found(tmp_path) == {(tmp_path / one, tmp_path / other) for one, other in LAYOUTS[layout]}
    assert "Left out" not in caplog.text


@pytest.mark.parametrize("order", [1, -1])
def test_side_by_side_files_in_either_order(tmp_path, order):
    for seed in range(3):
        save(contact_sheet([drawn_pair(seed)[::order]], (40, 50)), tmp_path / f"train/{seed}.png")
    pairs = find_pairs(tmp_path)
    assert [pair.split for pair in pairs] == ["train"] * 3
    sketch, photo = drawn_pair(1)
    assert pairs[1].sketch.read().convert("L").tobytes() == sketch.tobytes()
    assert pairs[1].photo.read().tobytes() == photo.tobytes()


def test_the_merged_copy_leaves_its_other_folders_out(tmp_path, caplog):
    main = ("sketches/F2-005-01-sz1.jpg", "photos/f-005-01.jpg")
    write_pairs(tmp_path, [main, ("sketch/f2-005-01-sz1.jpg", "photo/f-005-01.jpg")])
    assert found(tmp_path) == {(tmp_path / main[0], tmp_path / main[1])}
    assert f"{tmp_path / 'photo'}:" in caplog.text


def test_orphans_and_ambiguous_matches_are_named_and_shift_nothing(tmp_path, caplog):
    write_pairs(tmp_path, [(f"sketches/{name}.png", f"photos/{name}.png") for name in "abcd"])
    (tmp_path / "photos/a.png").unlink()
    (tmp_path / "sketches/b.png").unlink()
    save(drawn_pair(0)[0], tmp_path / "sketches/c.jpg")
    assert found(tmp_path) == {(tmp_path / "sketches/d.png", tmp_path / "photos/d.png")}
    for name in ("sketches/a.png", "photos/b.png", "sketches/c.png", "sketches/c.jpg"):
        assert name in caplog.text
    assert "ambiguous" in caplog.text


@pytest.mark.parametrize("side", [0, 1])
def test_a_folder_of_single_pictures_is_not_cut_in_halves(tmp_path, side):
    for seed in range(5):
        save(drawn_pair(seed, (100, 50))[side], tmp_path / f"{seed}.png")
    with pytest.raises(Tfs2fError, match="Found no pairs"):
        find_pairs(tmp_path)


def test_an_unreadable_pair_is_named_and_dropped(tmp_path, caplog):
    write_pairs(tmp_path, [(f"sketches/{name}.png", f"photos/{name}.png") for name in "ab"])
    (tmp_path / "photos/a.png").write_bytes(b"")
    assert [pair.name for pair in readable(find_pairs(tmp_path))] == ["b"]
    assert "photos/a.png" in caplog.text


@given(
    st.lists(
        st.text("abcxyzéЖ字0123456789", min_size=1, max_size=6),
        min_size=1,
        max_size=6,
        unique_by=str.casefold,
    ),
    st.sampled_from(
        ["sketches/{}.png", "Sketch/{}.JPG", "{}_sketch.png", "drawings/{}-sketch.bmp"]
    ),
    st.sampled_from(["photos/{}.jpg", "Photo/{}.PNG", "{}_photo.jpeg"]),
    st.data(),
)
def test_pairs_follow_names_whatever_is_missing(tmp_path_factory, stems, sketch, photo, data):
    root, lost = (
        tmp_path_factory.mktemp("pairs"),
        data.draw(st.sets(st.sampled_from(stems), max_size=len(stems) - 1)),
    )
    for stem in stems:
        for path in [sketch.format(stem), photo.format(stem)][: 2 - (stem in lost)]:
            (root / path).parent.mkdir(exist_ok=True)
            (root / path).touch()
    found = {(pair.sketch.path, pair.photo.path) for pair in find_pairs(root)}
    assert found == {
        (root / sketch.format(one), root / photo.format(one)) for one in set(stems) - lost
    }
