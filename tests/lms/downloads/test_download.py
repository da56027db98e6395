import os
import re
import unicodedata
import zipfile
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.base.errors import GraderError
from autograder.base.names import distinct_ids, folded
from autograder.lms.downloads.canvas import attachment_label
from autograder.lms.downloads.download import read_folder, read_source
from autograder.model.grade import Person
from autograder.model.submission import Origin
from autograder.records.group_names import GroupNames
from autograder.records.matching import PeopleIndex

NEW_YORK = ZoneInfo("America/New_York")
fuzz = settings(max_examples=100)


@pytest.fixture(params=["folder", "zip"])
def download(request, kit, tmp_path):
    def read(files, roster=()):
        if request.param == "zip":
            path = kit.write(tmp_path, {"class.zip": kit.zip(files)}) / "class.zip"
        else:
            path = kit.write(tmp_path / "class", files)
        return read_source(path, kit.assignment, NEW_YORK, roster)

    return read


def paths(download):
    return [(one.origin.student, [file.path for file in one.files]) for one in download]


def students(download):
    return [hand_in.origin.student for hand_in in download]


def test_a_folder_or_a_file_per_student(download, kit):
    names = ["ada/hw.py", "007/a/b.py", "cy.m.py", "cy.m.pdf", "di_line_fit.ipynb", "ed.zip"]
    strays = [".DS_Store", "line_fit.py", "roster.csv"]
    found = download(dict.fromkeys(names + strays, kit.done))
    assert paths(found) == [
        ("007", ["a/b.py"]),
        ("ada", ["hw.py"]),
        ("cy.m", ["cy.m.pdf", "cy.m.py"]),
        ("di", ["di_line_fit.ipynb"]),
        ("ed", ["ed.zip"]),
    ]
    assert [stray.path for stray in found.strays] == strays
    assert {hand_in.origin.submitted_at for hand_in in found} == {None}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["week3/ada/hw.py", "week3/bo/hw.py", "__MACOSX/x"], ["ada", "bo"]),
        (["week3/ada.py", "week3/bo.py", "week3/cy.py"], ["ada", "bo", "cy"]),
        (["submissions/ada/line_fit.py"], ["ada"]),
        (["class/ada.py"], ["ada"]),
        (["x/doe_1_2_hw.py"], ["1"]),
        (["ada/hw.py"], ["ada"]),
        (["ada/draft.py", "ada/final.py"], ["ada"]),
        (["ada/hw/deep/line_fit.py"], ["ada"]),
        (["ada/line_fit.py", "ada/v1/a.py", "ada/v2/a.py"], ["ada"]),
    ],
)
def test_a_wrapper_folder_is_told_from_a_class_of_one(download, kit, names, expected):
    assert students(download(dict.fromkeys(names, kit.done))) == expected


def test_canvas(download):
    found = download(
        {
            "doe_jane_LATE_4711_998877_line_fit-1.py": "",
            "doe_jane_LATE_4711_998878_2024_1_notes.pdf": "",
            "doe_jane_4712_5_hw.py": "",
            "김민준_88_text.html": "",
            "LATE_anon_aB3dE_77_hw.py": "",
            "notes.py": "",
        }
    )
    assert paths(found) == [
        ("4711", ["2024_1_notes.pdf", "line_fit-1.py"]),
        ("4712", ["hw.py"]),
        ("88", ["text.html"]),
        ("anon-aB3dE", ["hw.py"]),
    ]
    assert [one.origin.flagged_late for one in found] == [True, False, False, True]
    assert {one.origin.submitted_at for one in found} == {None}
    assert [one.origin.attachment for one in found] == [998878, 5, None, 77]
    assert [stray.path for stray in found.strays] == ["notes.py"]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["team_3_4711_998877_hw.py"], {"4711": "team_3"}),
        (["team_3_11_501_hw.py", "ngada_3_502_hw.py"], {"11": "team_3", "3": ""}),
        (["team_3_LATE_4711_998877_hw.py"], {"4711": "team_3"}),
        (["team_3_4711_text.html"], {"4711": "team_3"}),
        (
            ["owls_2025_4711_998877_hw.py", "doe_4712_998900_hw.py"],
            {"4711": "owls_2025", "4712": ""},
        ),
        (["owls_300_4711_998877_a.py", "owls_300_4711_998878_b.py"], {"4711": "owls_300"}),
        (["owls_12_4711_998877_hw.py"], {"4711": "owls_12"}),
        (["doe_4711_998877_20251234_hw.py"], {"4711": ""}),
        (["doe_11_601_2024_hw.py", "roe_12_602_hw.py"], {"11": "", "12": ""}),
        (["dreamteam_4711_998877_1_hw.py", "roe_4712_998900_hw.py"], {"4711": "", "4712": ""}),
        (["doe_4711_998877_4712_998901_hw.py", "roe_4712_998900_hw.py"], {"4711": "", "4712": ""}),
    ],
)
def test_a_number_in_a_canvas_groups_name_is_no_users_id(download, names, expected):
    found = download(dict.fromkeys(names, ""))
    assert {one.origin.student: one.origin.group for one in found} == expected


def test_the_roster_settles_a_canvas_name_that_reads_two_ways(download):
    roster = [Person("3", "Ada Ng"), Person("11", "Bo Li")]
    (found,) = download({"owls_3_11_501_hw.py": ""}, roster)
    assert PeopleIndex(roster).find(found.origin) == roster[1]
    assert attachment_label(Origin("11", "owls_3", "canvas"), found.origin.entry).attachment == 501


@pytest.mark.parametrize(
    ("names", "roster", "expected"),
    [
        (["Group A_2", "Owls_1"], [], {"group-2": "Group A", "group-1": "Owls"}),
        (["Owls_1", "Default group"], [], {"group-1": "Owls", "group-default": "Default group"}),
        (["Owls 2_1"], [Person("participant-1", group="owls_2")], {"group-1": "Owls 2"}),
        (["Group A-Jane Doe_1", "Ada Team_2"], [], {"participant-1": "", "participant-2": ""}),
    ],
)
def test_a_moodle_groups_number_is_no_participants(download, names, roster, expected):
    found = download({f"{name}_assignsubmission_file/hw.py": "" for name in names}, roster)
    assert {one.origin.student: one.origin.group for one in found} == expected


def test_a_moodle_group_that_is_learnt_of_later_matches_no_participant(download):
    (found,) = download({"Ada's Owls_1_assignsubmission_file/hw.py": ""})
    assert GroupNames(["ADAS OWLS"]).of(found.origin) == "ADAS OWLS"
    roster = [Person("participant-1", "Ada Ng"), Person("participant-2", group="Adas Owls")]
    assert PeopleIndex(roster).find(found.origin) is None


@pytest.mark.parametrize("above", ["Übung 1/Abgaben/", "Trees/Submissions/", ""])
def test_ilias(download, above):
    folders = ["Doe_Jane_j_doe_61", "Doe_Kim_k_doe_62", "van_der_Berg_Anna_ABerg_7", "Li_Bo_X_Y_8"]
    files = {f"{above}{folder}/hw.pdf": "" for folder in folders}
    found = download(files | {f"{above.partition('/')[0] or '.'}/list.xlsx": ""}, [Person("x_y")])
    assert [(one.origin.student, one.origin.name, one.origin.platform) for one in found] == [
        ("ABerg", "Anna van der Berg", "ilias"),
        ("X_Y", "Bo Li", "ilias"),
        ("j_doe", "Jane Doe", "ilias"),
        ("k_doe", "Kim Doe", "ilias"),
    ]


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        (["Blatt/Abgaben/Doe_Jane_jdoe_61"], ["jdoe"]),
        (["Li_Bo_A_Li_1", "Li_Cy_B_Li_2", "Ng_Ada_an_3"], ["1", "2", "an"]),
        (["ada_b_hw_1", "bo_c_hw_2"], None),
        (["ng_ada_an_2025", "li_bo_bl_2025"], None),
        (["Ada_HW_final_2"], None),
    ],
)
def test_ilias_is_told_from_plain_folders_and_merges_nobody(download, folders, expected):
    found = download({f"{folder}/hw.py": "" for folder in folders})
    assert students(found) == (expected or sorted(folders))


def test_one_name_of_canvas_shape_does_not_make_a_canvas_download(download):
    files = {"ada_2025_1_final.py": "", "bo.py": "", "s_1_2_x/hw.py": ""}
    assert students(download(files)) == ["ada_2025_1_final", "bo", "s_1_2_x"]


def test_moodle_in_its_three_forms(download):
    found = download(
        {
            "José Núñez_11_assignsubmission_file/src/hw.py": "",
            "José Núñez_11_assignsubmission_onlinetext/onlinetext.html": "",
            "José Núñez_12_assignsubmission_file_/hw.py": "",
            "김 민준_13_assignsubmission_file_line_fit.py": "",
        }
    )
    assert paths(found) == [
        ("participant-11", ["onlinetext.html", "src/hw.py"]),
        ("participant-12", ["hw.py"]),
        ("participant-13", ["line_fit.py"]),
    ]
    assert next(iter(found)).origin.entry == "José Núñez_11_assignsubmission_file"


def test_blackboard_attempts_come_oldest_first_in_the_courses_zone(download):
    found = list(
        download(
            {
                "HW_1_j_doe_attempt_2025-03-09-03-30-00_line_fit.py": "new",
                "HW_1_j_doe_attempt_2025-03-09-01-30-00_line_fit.py": "old",
                "HW_1_j_doe_attempt_2025-03-09-01-30-00.txt": "Name: Jané Doe (j_doe)\r\nAssi",
                "HW_1_j_roe_attempt_2025-03-08-10-00-00_a_b.py": "",
            }
        )
    )
    assert students(found) == ["j_doe", "j_doe", "j_roe"]
    assert found[1].origin.name == "Jané Doe"
    assert [one.origin.submitted_at.astimezone(UTC).hour for one in found[:2]] == [6, 7]
    assert [file.data for file in found[1].files] == [b"new"]


def test_blackboard_without_its_text_files(download):
    names = [f"Lab_2_{user}_attempt_2025-03-08-10-00-00_hw.py" for user in ("a_b", "ab")]
    assert students(download(dict.fromkeys(names, ""))) == ["a_b", "ab"]


def test_brightspace(download):
    found = download(
        {
            "51-900 - Ann Lee-Roy - Oct 1, 2025 1205 AM - hw - final.py": "",
            "51-900 - Ann Lee-Roy - Sep 30, 2025 310 PM/hw.py": "",
            "52-900 - Ann Lee-Roy - 3 October, 2025 2310 - hw.py": "",
            "53-900 - N0123 - Bo Ng- Sep 30, 2025 1200 PM - hw.py": "",
            "index.html": "",
        }
    )
    assert paths(found)[:2] == [("51", ["hw.py"]), ("51", ["hw - final.py"])]
    assert [(one.origin.student, one.origin.name, one.origin.submitted_at) for one in found] == [
        ("51", "Ann Lee-Roy", datetime(2025, 9, 30, 15, 10, tzinfo=NEW_YORK)),
        ("51", "Ann Lee-Roy", datetime(2025, 10, 1, 0, 5, tzinfo=NEW_YORK)),
        ("52", "Ann Lee-Roy", datetime(2025, 10, 3, 23, 10, tzinfo=NEW_YORK)),
        ("N0123", "Bo Ng", datetime(2025, 9, 30, 12, 0, tzinfo=NEW_YORK)),
    ]
    assert [stray.path for stray in found.strays] == ["index.html"]


def test_a_date_in_doubt_is_not_guessed(download):
    days = [("1", "01-02-2025"), ("2", "3 févr. 2025"), ("2", "4 août 2025")]
    found = list(download({f"{user}-9 - A B - {day} 1010 - hw.py": "" for user, day in days}))
    assert [one.origin.submitted_at for one in found] == [None] * 3
    assert [bool(one.held) for one in found] == [False, True, True]


@pytest.mark.parametrize(
    ("start", "users"),
    [
        ("line-fit-", ["kim-a", "kim-b"]),
        ("hw-1-", ["ada", "bo-li"]),
        ("hw1-submissions/hw1-", ["kim-a", "kim-b"]),
    ],
)
def test_git_clones(download, start, users):
    found = download({f"{start}{u}/{name}": "" for u in users for name in (".git/HEAD", "hw.py")})
    assert paths(found) == [(user, [".git/", "hw.py"]) for user in users]


def test_names_that_a_disk_would_merge_stay_apart(kit, tmp_path):
    names = ["ada", "Ada", "José", unicodedata.normalize("NFD", "José"), "a:b", "a?b", "NUL"]
    kit.write(tmp_path, {"c.zip": kit.zip({f"{name}/hw.py": name for name in names})})
    found = list(read_source(tmp_path / "c.zip", kit.assignment, UTC))
    assert len({folded(student) for student in students(found)}) == len(names)
    assert {one.files[0].data.decode() for one in found} == set(names)


def test_utf8_names_in_a_zip_that_does_not_say_so(kit, tmp_path):
    data = kit.zip({"123456789/hw.py": "", "bo/hw.py": ""}).replace(b"123456789", "김민준".encode())
    kit.write(tmp_path, {"c.zip": data})
    assert students(read_source(tmp_path / "c.zip", kit.assignment, UTC)) == ["bo", "김민준"]


def test_links_and_special_files_are_listed_and_never_opened(kit, tmp_path):
    kit.write(tmp_path, {"private/line_fit.py": "SECRET", "class/ada/line_fit.py": kit.done})
    kit.write(
        tmp_path / "class", {"ada/env/pyvenv.cfg": "", "ada/.venv/x.py": "", "bo/a.py": kit.done}
    )
    (tmp_path / "class/ada/data").symlink_to(tmp_path / "private")
    (tmp_path / "class/bo/line_fit.py").symlink_to(tmp_path / "private/line_fit.py")
    (tmp_path / "class/cy").symlink_to(tmp_path / "private")
    os.mkfifo(tmp_path / "class/ada/pipe.py")
    ada, bo, cy = read_source(tmp_path / "class", kit.assignment, UTC)
    assert [file.path for file in ada.files if file.unread] == [".venv/", "data", "env/", "pipe.py"]
    assert kit.choose(ada).work.main.text == kit.done
    assert "link" in kit.choose(bo).held and "link" in kit.choose(cy).held
    assert "SECRET" not in repr([ada, bo, cy, read_folder(tmp_path / "class/cy", Origin("cy"))])


def test_a_folder_swapped_for_a_link_after_listing_is_not_read(kit, tmp_path):
    kit.write(tmp_path, {"private/a.py": "SECRET", "class/ada/a.py": "", "class/bo/a.py": ""})
    found = read_source(tmp_path / "class", kit.assignment, UTC)
    (tmp_path / "class/ada").rename(tmp_path / "moved")
    (tmp_path / "class/ada").symlink_to(tmp_path / "private")
    assert [[file.data for file in one.files] for one in found] == [[None], [b""]]


def test_one_students_bad_member_does_not_stop_the_class(kit, tmp_path):
    files = {zipfile.ZipInfo("ada/line_fit.py"): "spoilt", "bo/../../x": "", "../y/hw.py": ""}
    data = kit.zip(files | {"cy/hw.py": kit.done}).replace(b"spoilt", b"SPOILT")
    found = read_source(kit.write(tmp_path, {"c.zip": data}) / "c.zip", kit.assignment, UTC)
    ada, bo, cy = map(kit.choose, found)
    assert "damaged" in ada.held and "outside" in bo.held and cy.work
    assert [stray.path for stray in found.strays] == [".."]


@pytest.mark.parametrize("name", ["absent", "broken.zip", "one"])
def test_a_source_with_no_class_is_refused_by_name(kit, tmp_path, name):
    kit.write(tmp_path, {"broken.zip": "PK", "one/line_fit.py": "", "one/check.py": ""})
    with pytest.raises(GraderError, match=name):
        read_source(tmp_path / name, kit.assignment, UTC)


PIECES = st.sampled_from(
    [
        *"_-./\\ 19aÉ김\n",
        *("..", " - ", "_LATE", "_1_2_", ".py", ".zip", "_assignsubmission_file", "_attempt_"),
        *("2025-13-01-00-00-00", "2025-01-01-00-00-00", "1-2 - A - ", "Sep 31, 2025 9999 PM"),
    ]
)
NAMES = st.lists(PIECES, min_size=1, max_size=8).map("".join)


@fuzz
@given(names=st.lists(NAMES, min_size=1, max_size=5, unique=True))
def test_any_names_give_safe_ids_and_paths(kit, tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "names.zip"
    path.write_bytes(kit.zip({"ada/hw.py": "", **dict.fromkeys(names, "")}))
    for hand_in in read_source(path, kit.assignment, UTC):
        assert not set(hand_in.origin.student) & set("/\\\n") and hand_in.origin.student[0] != "."
        found = [file.path for file in hand_in.files]
        assert len(set(found)) == len(found)
        assert not any({"", ".", ".."} & set(p.removesuffix("/").split("/")) for p in found)
        choice = kit.choose(hand_in)
        assert bool(choice.work) != bool(choice.held)


@fuzz
@given(st.sets(st.text("aAéÉe\u0301/. \x00\udc80", max_size=3) | st.text(max_size=200)))
def test_ids_are_distinct_on_any_disk(texts):
    ids = distinct_ids(texts).values()
    assert len({folded(one) for one in ids}) == len(texts)
    assert all(0 < len(one.encode()) < 200 for one in ids)


@fuzz
@given(st.from_regex(r"[a-zé김][a-z_é김]{0,8}", fullmatch=True), st.integers(1, 10**9), NAMES)
def test_a_students_file_name_cannot_change_whose_it_is(kit, tmp_path_factory, name, user, file):
    file = re.sub(r"[\n/\\]", "", file) + ".py"
    forged = ["x", "x_5_6_", "x_5_assignsubmission_file_", "x_attempt_2025-01-01-00-00-00_"]
    for start, student in [
        (f"{name}_{user}_7_", f"{user}"),
        (f"{name}_{user}_assignsubmission_file_", f"participant-{user}"),
        (f"{user}-7 - {name} - Sep 3, 2025 310 PM - ", f"{user}"),
        (f"Lab_1_{user}_attempt_2025-01-01-00-00-00_", f"{user}"),
    ]:
        path = tmp_path_factory.getbasetemp() / "forged.zip"
        path.write_bytes(kit.zip({f"{start}hw.py": ""} | {start + f + file: "" for f in forged}))
        assert students(read_source(path, kit.assignment, UTC)) == [student]
