import stat
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


def release(kit):
    return {
        "line_fit.py": kit.stub,
        "line_fit.ipynb": kit.notebook("import math", *kit.functions(), 'check("cost")'),
        "check.py": "import autograder\n",
        "conftest.py": kit.other,
        "test_public.py": "def test_mean(): ...\n",
        "explore.py": "import line_fit\ncost = 3\n",
        "toolbox.py": "def mean(x):\n    return 0\n",
        "penguins.csv": "a,b\n",
        "README.md": "# Handout\n",
        "autograder/__init__.py": "",
        "autograder/checks/expect.py": kit.other,
    }


def test_a_clean_file_needs_no_repair(kit):
    choice = kit.choose({"line_fit.py": kit.done})
    assert (choice.work.main.text, choice.work.main.module) == (kit.done, "line_fit")
    assert (choice.held, choice.repairs, choice.ignored) == ("", [], [])


@pytest.mark.parametrize(
    ("path", "repair"),
    [
        ("hw1 final (2).py", "hw1 final (2).py was graded as line_fit.py"),
        ("LINE_FIT.PY", "graded as line_fit.py"),
        ("line_fit.py.txt", "graded as line_fit.py"),
        ("line_fit.txt", "graded as line_fit.py"),
        ("과제.py", "graded as line_fit.py"),
        ("a/b/line_fit.py", "was found in a/b"),
    ],
)
def test_a_renamed_or_nested_file_is_graded(kit, path, repair):
    choice = kit.choose({path: kit.done})
    assert choice.work.main.text == kit.done
    assert repair in choice.repairs[0]


def test_a_zip_in_a_zip_with_clutter(kit):
    inner = {"hw/line_fit.py": kit.done, "__MACOSX/hw/._line_fit.py": b"\0\5", "hw/.DS_Store": "x"}
    choice = kit.choose({"all.zip": kit.zip({"hw.zip": kit.zip(inner)})})
    assert choice.work.main.text == kit.done
    assert choice.repairs == ["line_fit.py was unpacked from all.zip/hw.zip/hw."]
    assert "__MACOSX" in choice.ignored[0] and ".DS_Store" in choice.ignored[0]


def test_a_zip_made_with_backslashes(kit):
    files = {"hw\\line_fit.py": "import aid\n" + kit.done, "hw\\aid.py": "x = 1\n"}
    assert [h.module for h in kit.choose({"hw.zip": kit.zip(files)}).work.helpers] == ["aid"]


def test_bom_and_crlf_are_repaired_and_listed(kit):
    choice = kit.choose({"line_fit.py": kit.done.replace("\n", "\r\n").encode("utf-8-sig")})
    assert choice.work.main.text == kit.done
    assert "BOM" in choice.repairs[0] and "CRLF" in choice.repairs[1]


@pytest.mark.parametrize(
    ("head", "read"),
    [
        (b"# Jos\xe9\n", "# Jos\ufffd\n"),
        (b"# coding: latin-1\n\xe9 = 1\n", "# coding: latin-1\né = 1\n"),
        ("# coding: cp949\n값 = 1\n".encode("cp949"), "# coding: cp949\n값 = 1\n"),
    ],
)
def test_text_is_decoded_as_python_would_but_for_stray_bytes(kit, head, read):
    assert kit.choose({"line_fit.py": head + kit.done.encode()}).work.main.text == read + kit.done


@pytest.mark.parametrize("coding", ["punycode", "hex", "nonsense", "unicode_escape", "utf-16"])
def test_a_coding_line_that_is_not_for_source_is_held(kit, coding):
    assert "`coding` line" in kit.choose({"line_fit.py": f"# coding: {coding}\n{kit.done}"}).held


def test_the_whole_release_folder_does_not_compete(kit):
    for name in ("line_fit.py", "mine.py"):
        choice = kit.choose({"hw.zip": kit.zip(release(kit) | {name: kit.done})})
        assert (choice.work.main.name, choice.work.helpers) == (name, ())
        assert not choice.work.rivals


def test_every_file_is_accounted_for(kit):
    files = release(kit) | {"mine.py": "import aid\n" + kit.done, "aid.py": "", "a.pdf": "%PDF"}
    choice = kit.choose({"hw.zip": kit.zip(files)})
    told = " ".join(choice.repairs + choice.ignored)
    assert all(
        name.replace("autograder/", "autograder/\0").split("\0")[0] in told for name in files
    )


def test_the_untouched_stub_is_graded(kit):
    choice = kit.choose({"line_fit.py": kit.stub})
    assert (choice.work.main.text, choice.is_stub) == (kit.stub, True)
    assert not kit.choose({"line_fit.py": kit.module("return 1")}).is_stub
    assert kit.choose({"hw.zip": kit.zip(release(kit))}).work.main.name == "line_fit.py"


def test_a_stub_with_other_comments_or_layout_is_still_untouched(kit):
    stub = kit.stub.replace("The", "A").replace("(\n    x: list,\n)", "(x: list)") + "# Ada\n"
    assert (
        kit.choose({"line_fit.py": stub, "a.py": kit.module("return 1")}).work.main.name == "a.py"
    )


@pytest.mark.parametrize("broken", ["return (1", 'return """1', "return 'x", "if x\n  y"])
def test_a_file_that_does_not_parse_can_be_chosen(kit, broken):
    files = {
        "line_fit.py": kit.stub,
        "final.py": kit.module(broken, "return 2", "return 3"),
        "draft.py": kit.module("return 1", "return 2"),
    }
    assert kit.choose(files).work.main.name == "final.py"


def test_identical_copies_are_one_file(kit):
    choice = kit.choose({"a.py": kit.done, "b.py": kit.done.replace("\n", "\r\n")})
    assert choice.work.main.name == "a.py"
    assert choice.ignored == ["b.py was left out, because it holds the same work as a.py."]


@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        ("line_fit.py", "line_fit_old.py"),
        ("line_fit.py", "old/line_fit.py"),
        ("line_fit-1.py", "backup.py"),
        ("deep/line_fit.py", "scratch.py"),
    ],
)
def test_between_equal_files_name_and_place_give_the_order(kit, winner, loser):
    choice = kit.choose({winner: kit.done, loser: kit.other})
    assert choice.work.main.text == kit.done
    assert [rival.label for rival in choice.work.rivals] == [winner, loser]


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({}, "no files"),
        ({"answers.pdf": "%PDF"}, "answers.pdf"),
        ({"line_fit.py": "%PDF-1.4"}, "not plain text"),
        ({"line_fit.py": "x = 1".encode("utf-16")}, "UTF-8"),
        ({"line_fit.py": ""}, "empty"),
        ({"trees.py": "def entropy(y): ...\n"}, "No file holds the exercises"),
        ({"hw.rar": "Rar!"}, "zip format"),
        ({"hw.zip": "PK"}, "damaged"),
    ],
)
def test_no_work_is_held_with_the_reason(kit, files, says):
    choice = kit.choose(files)
    assert choice.work is None
    assert says in choice.held


@pytest.mark.parametrize("name", ["mine.zip", "mine.7z", "mine.ipynb", "mine.pdf"])
def test_a_stub_beside_something_unreadable_is_held_rather_than_given_zero(kit, name):
    assert name in kit.choose({"line_fit.py": kit.stub, name: "{"}).held
    assert kit.choose({"line_fit.py": kit.module("return 1"), name: "{"}).work


@pytest.mark.parametrize("path", ["../x.py", "/etc/x", "a/../../x", "C:\\x", "..\\x"])
def test_a_zip_that_escapes_is_held(kit, path):
    assert "outside" in kit.choose({"hw.zip": kit.zip({"line_fit.py": kit.done, path: ""})}).held


def test_a_link_in_a_zip_is_not_work(kit):
    link = zipfile.ZipInfo("line_fit.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert "link" in kit.choose({"hw.zip": kit.zip({link: "../solution.py"})}).held


def test_a_member_that_lies_about_its_size_is_not_unpacked(kit):
    data = bytearray(kit.zip({"line_fit.py": "#" * 5_000_000}))
    size = data.rindex(b"PK\x01\x02") + 24
    data[size : size + 4] = (100).to_bytes(4, "little")
    assert "damaged" in kit.choose({"hw.zip": bytes(data)}).held


def test_two_members_of_one_name_are_both_seen(kit):
    files = {zipfile.ZipInfo("hw.py"): kit.done, zipfile.ZipInfo("hw.py"): kit.other}
    with pytest.warns(UserWarning, match="Duplicate"):
        work = kit.choose({"hw.zip": kit.zip(files)}).work
    assert {version.main.text for version in work.versions} == {kit.done, kit.other}


def helpers(kit, imports, files):
    work = kit.choose({"hw/line_fit.py": f"{imports}\n{kit.done}", **files}).work
    return [helper.module for helper in work.helpers]


def test_helpers_are_only_what_is_imported_dependencies_first(kit):
    files = {"hw/a.py": "import b, line_fit", "hw/b.py": "import a", "hw/c.py": "", "hw/d.py": ""}
    assert helpers(kit, "from a import *\n# import c\n'''\nimport d\n'''", files) == ["b", "a"]


@pytest.mark.parametrize(
    "statement",
    [
        "import os, aid as a",
        "def f():\n    from aid import (\n        x,  # one\n        y)",
        "import os; import aid",
        "try: import aid\nexcept ImportError: pass",
        "import os, \\\n  aid",
        "from .aid import x",
        "from aid import*",
    ],
)
def test_any_spelling_of_an_import_is_found(kit, statement):
    assert helpers(kit, statement, {"hw/aid.py": "x = 1"}) == ["aid"]


def test_packages_with_and_without_init(kit):
    files = {
        "hw/utils/__init__.py": "from .maths import f",
        "hw/utils/maths.py": "from . import consts",
        "hw/utils/consts.py": "",
        "hw/utils/unused.py": "",
        "hw/bare/part.py": "",
    }
    found = helpers(kit, "import utils\nfrom bare import part", files)
    assert found == ["bare", "utils.consts", "utils.maths", "utils", "bare.part"]


def test_a_helper_that_was_renamed_or_kept_elsewhere(kit):
    files = {"hw/aid-1.py": "", "lib/far.py": "", "old/random.py": "", "hw/toolbox.py": ""}
    assert helpers(kit, "import aid, far, random, toolbox", files) == ["aid", "far"]


def test_a_helper_that_holds_an_exercise_is_no_rival(kit):
    mean, slope, cost = kit.functions("return 1", "return 2", "return 3")
    choice = kit.choose({"hw.py": f"from aid import *\n{cost}", "aid.py": mean + slope})
    assert (choice.work.main.name, choice.work.helpers[0].text) == ("hw.py", mean + slope)
    assert choice.ignored == []


def test_a_script_that_tries_the_work_out_is_no_rival(kit):
    script = "from hw import *\ncost = cost([1])\nslope = 2\n"
    assert kit.choose({"hw.py": kit.done, "a_try.py": script}).work.main.name == "hw.py"


def test_the_order_of_files_does_not_matter(kit):
    files = {"b.py": kit.done, "a.py": kit.done, "x.pdf": "", "line_fit.py": kit.stub}
    assert kit.choose(files) == kit.choose(dict(reversed(files.items())))


@settings(max_examples=200)
@given(st.dictionaries(st.integers(0, 110), st.sampled_from([0, 1, 8, 99, 255]), max_size=6))
def test_a_zip_with_any_damage_is_either_work_or_held(kit, damage):
    data = bytearray(kit.zip({zipfile.ZipInfo("é.py"): "def mean(): 1"}))
    for place, byte in damage.items():
        data[place] = byte
    choice = kit.choose({"hw.zip": bytes(data)})
    assert bool(choice.work) != bool(choice.held)


def test_work_in_a_module_of_the_course_is_noticed_but_never_graded(kit):
    work = kit.choose({"line_fit.py": kit.stub, "toolbox.py": kit.done}).work
    assert work.main.text == kit.stub
    assert {sighting.where for sighting in work.sightings} == {"toolbox.py"}
