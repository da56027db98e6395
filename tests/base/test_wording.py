from autograder.base.wording import counted, listed, number


def test_numbers_are_short():
    values = [100.0, 0, -0.001, 65.7, 2 / 3, None]
    assert list(map(number, values)) == ["100", "0", "0", "65.7", "0.67", "-"]
    assert number(2 / 3, places=4) == "0.6667"


def test_only_what_reads_as_one_is_singular():
    counts = [0, 1, 1.001, 2.5]
    assert [counted(n, "day") for n in counts] == ["0 days", "1 day", "1 day", "2.5 days"]
    assert counted(2000, "day") == "2000 days"
    assert counted(2000, "day", commas=True) == "2,000 days"


def test_names_are_listed_as_in_a_sentence():
    assert [listed("abc"[:n]) for n in (1, 2, 3)] == ["`a`", "`a` and `b`", "`a`, `b` and `c`"]
