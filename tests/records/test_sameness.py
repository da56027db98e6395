import json

from tests.classroom import Classroom, scores

TWICE = "def twice(x):\n    return x + 2\n"


def test_a_mark_on_an_imported_test_is_for_all_of_the_code(tmp_path):
    room, source = Classroom.at(tmp_path), tmp_path / "calc"
    source.mkdir()
    (source / "calc.py").write_text("def twice(x):\n    return 2 * x\n")
    (source / "test_calc.py").write_text(
        "import calc\ndef test_3():\n    assert calc.twice(3) == 6\n"
    )
    room.run("import", source)
    room.run("grade", "calc", room.download({"ada/calc.py": TWICE, "bo/calc.py": TWICE}), "-j", 1)
    room.run("adjust", "calc", "--from", room.sheet("student,test_3\nada,0.5\nbo,0.5\n"))
    again = {"ada/calc.py": f"{TWICE}# done\n", "bo/calc.py": TWICE.replace("+", "-")}
    result = room.run("grade", "calc", room.download(again), "-j", 1, "--json")
    assert scores(json.loads(result)) == {"ada": 0.5, "bo": None}
