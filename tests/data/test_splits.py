import json

import pytest

from tests.support import write_pairs
from tfs2f import Tfs2fError
from tfs2f.data.splits import load_splits


def same_names(root, names):
    return write_pairs(root, [(f"sketches/{name}.png", f"photos/{name}.png") for name in names])


def names(pairs):
    return [pair.name for pair in pairs]


@pytest.mark.parametrize("pattern", ["{person}_{take}", "{person}/{take}"])
def test_without_a_split_a_fifth_of_the_people_is_held_out(tmp_path, pattern):
    same_names(
        tmp_path, [pattern.format(person=p, take=t) for p in "abcdefghij" for t in (1, 2, 3)]
    )
    splits = load_splits(tmp_path)
    assert (len(splits.train), len(splits.test)) == (24, 6)
    assert not {name[0] for name in names(splits.train)} & {name[0] for name in names(splits.test)}
    assert load_splits(tmp_path) == splits


def test_a_running_number_is_not_one_person(tmp_path):
    splits = load_splits(same_names(tmp_path, [f"face_{number}" for number in range(20)]))
    assert (len(splits.train), len(splits.test)) == (16, 4)


def test_folders_give_the_split(toy_data):
    splits = load_splits(toy_data)
    assert sorted(map(int, names(splits.test))) == list(range(10, 16)) and len(splits.train) == 10


def test_merged_cuhk_keeps_its_own_split(tmp_path):
    people = [("F2-005", "f-005"), ("M2-008", "m-008"), ("f1-005", "f1-005"), ("m-063", "m-063")]
    write_pairs(tmp_path, [(f"sketches/{s}-01-sz1.jpg", f"photos/{p}-01.jpg") for s, p in people])
    assert names(load_splits(tmp_path).train) == ["f-005-01", "m-008-01"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("inner", ["", "FS2K"])
def test_fs2k_annotations_give_the_split_less_its_leaks(tmp_path, encoding, inner):
    root = tmp_path / inner
    listed = {"train": [(1, "0001"), (3, "0044")], "test": [(2, "0001"), (3, "0359")]}
    for split, entries in listed.items():
        write_pairs(
            root,
            [
                (f"sketch/sketch{f}/sketch{n}.jpg", f"photo/photo{f}/image{n}.jpg")
                for f, n in entries
            ],
        )
        annotations = [{"image_name": f"photo{f}/image{n}"} for f, n in entries]
        (root / f"anno_{split}.json").write_text(json.dumps(annotations), encoding)
    splits = load_splits(tmp_path)
    assert [name[-6:] for name in names(splits.train)] == ["1/0001", "3/0044"]
    assert [name[-6:] for name in names(splits.test)] == ["2/0001"]


@pytest.mark.parametrize("content", ["[{", "[{}]", "7"])
def test_broken_annotations_are_named(tmp_path, content):
    (same_names(tmp_path, "ab") / "anno_train.json").write_text(content)
    with pytest.raises(Tfs2fError, match="anno_train.json"):
        load_splits(tmp_path)


@pytest.mark.parametrize(
    ("name", "sizes"),
    [("cuhk", (88, 100)), ("ar", (80, 43)), ("fs2k", (1058, 1040)), ("cuhk_uncropped", (70, 18))],
)
def test_the_real_sets(real_data, name, sizes):
    splits = load_splits(real_data / name)
    assert (len(splits.train), len(splits.test)) == sizes
