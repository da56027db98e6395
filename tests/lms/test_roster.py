import openpyxl
import pytest

from autograder.base.errors import GraderError
from autograder.lms.roster import read_roster
from autograder.model.grade import Person
from autograder.model.submission import Origin
from autograder.records.matching import PeopleIndex

CLASS = [Person("007", "José Núñez", "jn@example.edu"), Person("0420", "김민준", "km@example.edu")]
CLEAN = "id,name,email\n007,José Núñez,jn@example.edu\n0420,김민준,km@example.edu\n"


@pytest.fixture
def read(kit, tmp_path):
    return lambda content: read_roster(kit.write(tmp_path, {"class.csv": content}) / "class.csv")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", " | "),
        "Machine learning, autumn\nCourse ID,ML-1\n\n" + CLEAN,
        CLEAN.replace("\n", "\n,,\n\n") + "Total,,\nExported on 3 May\n",
        CLEAN.replace("id,name,email", '"Student\nID", FULL_NAME ,E-Mail Address'),
        CLEAN.replace("id,name,email", "학번,이름,이메일"),
        CLEAN.replace("id,", "student,"),
        CLEAN.replace("007", '="007"').replace("0420", "'0420"),
        CLEAN + CLEAN,
        CLEAN.replace("José Núñez", '"José\n Núñez"') + "Total,2,2\n---\n",
    ],
)
def test_a_list_as_people_save_it(read, content):
    assert read(content) == CLASS


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7)\n,,,,,Manual Posting\n"
            '    Points Possible,,,,,8.00\n"Doe, Jane",4711,007,jd,A,\n"Student, Test",9,,x,A,\n',
            Person("4711", "Doe, Jane", "", ("007", "jd")),
        ),
        (
            "Identifier,Full name,Email address,Status,Grade,Maximum grade\n"
            "Participant 11,Jane Doe,jd@example.edu,Submitted,,100.00\n",
            Person("jd@example.edu", "Jane Doe", "jd@example.edu", ("participant-11",)),
        ),
        (
            "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Änderbar,Zeit,Text\n"
            'Teilnehmer/in11,Jane Doe,jd@example.edu,Abgegeben,,"100,00",Ja,-,\n',
            Person("jd@example.edu", "Jane Doe", "jd@example.edu", ("participant-11",)),
        ),
        (
            "識別子,名前,アドレス,状態,評点,最大評点,変更可,更新,コメント\n"
            "参加者 11,山田,y@example.edu,提出済,,100.00,Yes,-,\n",
            Person("y@example.edu", "", "y@example.edu", ("participant-11",)),
        ),
        (
            '"Last Name","First Name","Username","Student ID","Last Access"\n'
            '"Doe","Jane","j_doe","007",""\n',
            Person("j_doe", "Jane Doe", "", ("007",)),
        ),
        (
            "OrgDefinedId,Username,End-of-Line Indicator\n#007,#jd,#\n",
            Person("007", "", "", ("jd",)),
        ),
        ("First,Last,ID\nSum,Yi,12.0\nSum,,\n", Person("12", "Sum Yi")),
        (
            "LastName,FirstName,ID,SIS User ID,Section,Quiz (7)\nPoints Possible,,,,,8.00\n"
            "Doe,Jane,4711,007,A,\nStudent,Test,9,,A,\n",
            Person("4711", "Jane Doe", "", ("007",)),
        ),
        ("id,name,Group\n1,Ada,Team 3\n", Person("1", "Ada", group="Team 3")),
        ("id,name,group\n1,Ada,Mon\n1,Ada,Tue\n1,Ada,Mon\n", Person("1", "Ada")),
        ("Matrikelnummer;Name;Vorname\n007;Doe;Jane\n", Person("007", "Jane Doe")),
    ],
)
def test_each_platforms_own_sheet(read, content, expected):
    assert read(content) == [expected]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["José"]),
        ("cp1252", ["Þóra Smith"]),  # whose bytes are also Korean
        ("cp1252", ["Ángel Núñez", "Jürgen Größe", "Zoë O’Brien"]),
        ("cp949", ["이준"]),
        ("cp949", ["Ann Lee"] * 300 + ["김민준"]),
        ("utf-8", ["Sääski"]),  # whose bytes are also Korean
    ],
)
def test_a_list_in_excels_own_code_page(read, encoding, names):
    rows = "".join(f"{n},{name},s{n}@example.edu\r\n" for n, name in enumerate(names))
    assert [person.name for person in read(f"id,name,email\r\n{rows}".encode(encoding))] == names


def test_xlsx_keeps_leading_zeros_as_text_or_as_format(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    tab = book.create_sheet("Class")
    for row in (["Title"], [], *(line.split(",") for line in CLEAN.splitlines())):
        tab.append(row)
    tab["A5"], tab["A5"].number_format = 420.0, "0000"
    book.save(tmp_path / "class.xlsx")
    assert read_roster(tmp_path / "class.xlsx") == CLASS

    book.copy_worksheet(tab)["A4"] = "008"
    book.save(tmp_path / "class.xlsx")
    with pytest.raises(GraderError, match="several tabs"):
        read_roster(tmp_path / "class.xlsx")


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("", "no column of student ids"),
        ("name\nAda\n", "no column of student ids"),
        ("id,name\n", "lists no students"),
        ("id,name\n1,Ada\n,Bo\n", "row 3: Bo has no id"),
        ("id,name\na,Ada\nA,Bo\n", "row 3: the id A is also in row 2"),
        ('id,name\n1,"Ada\n2,Bo\n', "line 2"),
        ("id,name\n2.02512E+11,Ada\n", "rounded"),
        (b"id,name\n1,Jos\x81\x20\n", "row 2.*CSV UTF-8"),
        (b"\xd0\xcf\x11\xe0\0\0", "neither CSV nor xlsx"),
        (b"PK\x03\x04", "not a sound xlsx"),
    ],
)
def test_a_doubtful_list_is_refused_with_its_cause(read, content, says):
    with pytest.raises(GraderError, match=f"class.csv.*{says}"):
        read(content)


def test_people_are_found_by_any_id_and_never_by_name():
    ada, bo = (
        Person("007", "Ada Ng", "ada@example.edu", ("x", "a:n")),
        Person("7", "Bo", "", ("x",)),
    )
    directory = PeopleIndex([ada, bo])
    found = [
        directory.find_id(text) for text in ("007", "7", "ADA@example.edu", "x", "Bo", "", "07")
    ]
    assert found == [ada, bo, ada, None, None, None, None]
    assert directory.find(Origin("99", "Ada Ng", "brightspace")) is None


@pytest.mark.parametrize(
    ("platform", "name", "found"),
    [
        ("canvas", "nunezjose", True),
        ("canvas", "호세", True),
        ("brightspace", "Pepe Núñez", True),
        ("brightspace", "Ada Lovelace", False),
        ("moodle", "Group B", False),
        ("moodle", "Group E", False),
    ],
)
def test_a_platforms_number_that_coincides_with_a_strangers_is_no_match(platform, name, found):
    assert bool(PeopleIndex(CLASS).find(Origin("007", name, platform))) == found
