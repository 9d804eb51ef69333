from hypothesis import given, settings
from hypothesis import strategies as st

from qkikuchi.hypergraph import cells
from qkikuchi.hypergraph.cells import BREAK, split_cells


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([BREAK, BREAK, "\n", "a", "é", "abcdefgh", "x" * 15])).map("".join))
def test_cells_match_a_plain_split(text):
    words, positions, lines = split_cells(text)
    expected = [
        (number, word) for number, line in enumerate(text.split("\n"), 1) for word in line.split(BREAK)
    ]
    assert [(line, words[position]) for line, position in zip(lines, positions, strict=True)] == expected
    assert len(set(words)) == len(words)


def test_words_that_share_a_key_stay_apart(monkeypatch):
    monkeypatch.setattr(cells, "_ODD_MULTIPLIER", 1)
    words = ["abcdefghx", "`bcdefghy"]  # their first and ninth bytes differ in the same bit
    assert sorted(split_cells(BREAK.join(words))[0]) == sorted(words)


def test_words_whose_keys_share_their_high_bits_stay_apart(monkeypatch):
    monkeypatch.setattr(cells, "_ODD_MULTIPLIER", 1)
    given = list("cabcabbac")
    words, positions, _ = split_cells(BREAK.join(given))
    assert sorted(words) == ["a", "b", "c"]
    assert [words[position] for position in positions] == given
