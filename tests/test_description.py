import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfs2f.description import FEATURES, MOST_SEED, WORDS, Description, hex_code
from tfs2f.errors import UsageError


@given(st.sampled_from(FEATURES), st.binary(min_size=3, max_size=3), st.booleans())
def test_any_code_reaches_its_own_place_unchanged(feature, colour, upper):
    code = "#" + colour.hex()
    rows = Description.parse(**{feature: code.upper() if upper else code}).to_array().reshape(3, 3)
    assert hex_code(rows[FEATURES.index(feature)]) == code and np.sum(rows == -1) == 6


@given(
    st.sampled_from(FEATURES), st.text() | st.from_regex(r"#[0-9a-gA-F]{5,7}\n?", fullmatch=True)
)
def test_any_text_is_a_colour_or_a_usage_error(feature, text):
    try:
        assert Description.parse(**{feature: text}).to_array().max() >= 0
    except UsageError as error:
        assert repr(text) in str(error) and all(word in str(error) for word in WORDS[feature])


@given(st.integers(1, MOST_SEED - 1))
def test_seeds_fill_what_is_unknown_and_neighbours_differ(seed):
    one, following = (Description(hair="#010203").filled(seed + step) for step in (0, 1))
    assert one.hair == "#010203" and one.skin in WORDS["skin"] and one.eyes in WORDS["eyes"]
    assert one.skin != following.skin and one.eyes != following.eyes


@pytest.mark.parametrize(
    ("text", "word"), [("Gray", "grey"), (" light_brown ", "light-brown"), ("blonde", "blond")]
)
def test_words_as_people_write_them(text, word):
    assert Description.parse(hair=text).hair == word
