"""Who is let in, and what becomes of students' text and of bad input."""

import base64
import json
import re
import socket

import pytest
import requests
from bs4 import BeautifulSoup

from autograder.intake.answers import question_label
from tests.classroom import RIGHT
from tests.marking.serving import serving
from tests.staff.hand_marking.desks import grade_of, graded_class, points

MARKUP = "</pre></textarea><img src=x onerror=alert(1)><script>alert(2)</script>{{ 7*7 }}"
NEEDS_A_LIBRARY = "import torch\ndef mean(x):\n    return torch.tensor(x).mean().item()\n"
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n and a picture").decode()


def notebook(ran):
    data = {"image/png": PNG, "text/html": "<b>rich</b>", "image/svg+xml": "<svg>drawn</svg>"}
    outputs = [
        {"output_type": "display_data", "data": data, "metadata": {}},
        {"output_type": "stream", "name": "stdout", "text": f"printed {MARKUP}\ud800"},
    ]
    code = f"# by Zoë Ångström\ndef mean(x):\n    raise ValueError({MARKUP!r})\n"
    cells = [
        {"cell_type": "code", "source": code},
        {"cell_type": "markdown", "source": question_label("why")},
        {"cell_type": "markdown", "source": f"I am Zoë. {MARKUP}"},
        {"cell_type": "code", "source": f"if 0: open({str(ran)!r}, 'w')", "outputs": outputs},
    ]
    return json.dumps({"nbformat": 4, "metadata": {}, "cells": cells})


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = graded_class(tmp_path_factory).copy_to(tmp_path_factory.mktemp("http"))
    room.put("zangstrom/Ångström final.ipynb", notebook(room.root / "ran"))
    room.hand_in(runs=f"{RIGHT}open({str(room.root / 'ran')!r}, 'w')\n")
    # One each of the holds for a doubt, a stub after real work, and a mark for earlier work.
    room.adjust("dee", "--exercise", "mean", "--score", 1)
    stub = (room.root / "assignments/stats/stats.py").read_text()
    room.hand_in(doubt=NEEDS_A_LIBRARY, ada=stub, dee="def mean(x):\n    return 1\n")
    room.grade()
    students = ["ada", "bo", "cy", "dee", "doubt", "eve", "fay", "gus", "runs"]
    rows = "".join(f"{student},{MARKUP}\n" for student in students)
    room.run("roster", room.sheet(f"id,name\n{rows}zangstrom,Zoë Ångström\n"))
    return room


@pytest.fixture(scope="module")
def server(room):
    with serving(room.root) as server:
        yield server


class Visitor(requests.Session):
    def __init__(self, server, token=True):
        super().__init__()
        self.trust_env, self.origin = False, server.origin
        if token:
            self.queue = BeautifulSoup(self.get(server.address).text, "html.parser")

    def read(self, path):
        response = self.get(self.origin + path)
        assert response.status_code == 200, path
        return BeautifulSoup(response.text, "html.parser")

    def answer(self, student, item):
        link = self.read(f"/a/stats/find?who={student}").select_one(f"a[href*='/answer/{item}/']")
        return self.read(link["href"])

    def submit(self, form, headers=None, **fields):
        hidden = {field["name"]: field["value"] for field in form.select("input[type=hidden]")}
        return self.post(self.origin + form["action"], hidden | fields, headers=headers)

    def crawl(self):
        pages, waiting = {}, ["/"]
        while waiting:
            if (path := waiting.pop()) not in pages:
                pages[path] = self.read(path)
                links = (link["href"] for link in pages[path].select("a:not([download], .number)"))
                waiting += [link for link in links if "/next" not in link]
        return pages


@pytest.fixture(scope="module")
def pages(server):
    return Visitor(server).crawl()


def test_the_first_address_gives_the_queue_on_loopback_alone(server):
    response = Visitor(server, token=False).get(server.address, allow_redirects=False)
    assert response.status_code == 200
    assert {"mean", "variance", "why"} <= set(re.findall(r"<code>(\w+)</code>", response.text))
    assert server.listens_on() == {"127.0.0.1"}


def test_a_request_without_the_token_gets_nothing(server, pages):
    stranger = Visitor(server, token=False)
    posts = {form["action"] for page in pages.values() for form in page.select("form")}
    files = [link["href"] for page in pages.values() for link in page.select("a[download]")]
    answers = [stranger.post(server.origin + path) for path in posts if "/find" not in path]
    answers += [stranger.get(server.origin + path) for path in [*pages, *files, "/nothing"]]
    answers += [stranger.get(server.address[:-1]), stranger.get(f"{server.origin}/?token=%FF")]
    answers.append(stranger.get(server.origin, headers={"Authorization": "token é"}))
    assert {(each.status_code, each.text) for each in answers} == {(403, answers[0].text)}
    assert not stranger.cookies


def test_host_and_origin_are_checked_and_a_tunnel_may_have_its_own_port(server, room):
    visitor = Visitor(server)
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert visitor.get(server.address, headers=tunnel).status_code == 200
    for host in ("example.test", "localhost.example.test", "127.0.0.1@example.test"):
        assert visitor.get(server.address, headers={"Host": host}).status_code in (400, 403)
    form = visitor.answer("eve", "variance").select_one("#typed")
    others = ["http://example.test", "null", "http://127.0.0.1:1"]
    for headers in [*({"Origin": each} for each in others), {"Sec-Fetch-Site": "same-site"}]:
        assert visitor.submit(form, headers, score="1").status_code == 403
    assert points(room, "variance", "eve") == [0]
    assert visitor.submit(form, {"Origin": server.origin}, score=" 1,5 ").ok
    assert points(room, "variance", "eve fay") == [1.5, 1.5]
    assert visitor.submit(form, score="2").status_code == 409


def test_students_text_stays_text_and_their_code_is_not_run(server, room, pages):
    for page in pages.values():
        assert len(page.select("script")) == 1
        assert {image["src"] for image in page.select("img")} <= {f"data:image/png;base64,{PNG}"}
    page = Visitor(server).answer("zangstrom", "why")
    assert page.select_one(".written").text == f"I am Zoë. {MARKUP}"
    assert f"printed {MARKUP}" in page.select_one(".printed").text
    assert page.img["src"].endswith(PNG)
    assert not re.search("rich|drawn", page.main.text)
    assert not (room.root / "ran").exists()


def test_held_work_has_its_ruling_in_the_queue(server, room):
    visitor = Visitor(server)
    forms = {form.button.text: form for form in visitor.queue.select(".held form")}
    assert {"Count attempt 1", "Keep the mark", "Give 0"} <= forms.keys()
    assert grade_of(room, "doubt").status == "held"
    assert visitor.submit(forms["Count it as it is"]).ok
    assert grade_of(room, "doubt").status == "graded"


def test_a_file_is_only_ever_a_download(server):
    visitor = Visitor(server)
    link = visitor.read("/a/stats/find?who=gus").select_one("a[download]")
    response = visitor.get(server.origin + link["href"])
    assert (response.content, response.headers["Content-Type"]) == (
        b"%PDF-1.4",
        "application/octet-stream",
    )
    assert response.headers["Content-Disposition"].startswith("attachment")


def test_hidden_names_are_on_no_page(server, pages):
    telltale = re.compile("Zoë|Ångström|zangstrom|essay|>gus")
    assert len({found for page in pages.values() for found in telltale.findall(str(page))}) >= 4
    visitor = Visitor(server)
    visitor.submit(visitor.queue.select_one("#hide"), hidden="yes")
    for path in pages:
        assert not telltale.search(path + str(visitor.read(path))), path


def test_bad_input_gets_a_sentence_and_changes_nothing(server, room):
    visitor = Visitor(server)
    page = visitor.answer("cy", "why")
    for form, fields, says in [
        *(("#typed", {"score": text}, "is not a number") for text in ("x", "nan", "1 2", "1e999")),
        ("#typed", {"score": "6"}, "from 0 to 5"),
        ("#ticks", {"tick": "gone"}, "removed from the rubric"),
        ("#commented", {"comment": "x" * 10_001}, "too long"),
        ("#add", {"points": "", "says": "A"}, "points"),
        ("#add", {"points": "−9", "says": "A"}, "from -5 to 5"),
        ("#add", {"points": "1", "says": " "}, "what the item is for"),
        ("#start", {"start": "checks"}, "zero or full"),
    ]:
        response = visitor.submit(page.select_one(form), **fields)
        assert (response.status_code in (400, 409), says in response.text) == (True, True), fields
    assert points(room, "why", "cy") == [None]
    for path in ("/a/..", "/a/x", "/a/stats/answer/x/y", "/a/stats/list?kind=x", "/a/%FF", "/x"):
        assert visitor.get(server.origin + path).status_code in (200, 400, 404)
    away = visitor.submit(visitor.queue.select_one("#hide"), back="//example.test")
    assert away.url == f"{server.origin}/"


def test_a_port_in_use_or_an_unknown_name_is_reported(room):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} cannot be used" in room.run("mark", "--port", port, exit_code=1)
    assert "no assignment `stat`" in room.run("mark", "stat", exit_code=1)
