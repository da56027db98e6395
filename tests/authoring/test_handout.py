import re

import pytest

from autograder.authoring.build import build, outdated
from autograder.authoring.bundle import bundled
from autograder.authoring.handout.maths import mathml
from autograder.authoring.handout.page import handout_html
from autograder.authoring.handout.sections import sections
from autograder.base.errors import GraderError
from autograder.course.directory import Course

MEAN = "<!-- exercise: mean -->\n<!-- end -->\n"
VARIANCE = MEAN.replace("mean", "variance")


def with_handout(course, text):
    files = course.files("stats")
    files.handout.write_text(text, encoding="utf-8")
    return files


def test_blocks_are_filled_once_and_the_rest_is_kept(course):
    quoted = f"```\n{MEAN}```\n"
    files = with_handout(course, f"{quoted}One\n{MEAN}Two\n{VARIANCE}Three")
    assert files.handout in build(course, "stats")
    assert build(course, "stats") == []
    found = sections(files, course.assignment("stats"))
    assert [(s.text, s.item and s.item.name) for s in found] == [
        (f"{quoted}One\n", "mean"),
        ("Two\n", "variance"),
        ("Three", None),
    ]
    text = files.handout.read_text()
    assert "<summary>Hint 2</summary>\n\nHow many share it?" in text
    assert "`variance` is worth 6 points.** It may build on `mean`." in text


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (MEAN, "no mark for the exercise `variance`"),
        (MEAN + VARIANCE + MEAN, "line 5: `mean` is marked twice"),
        (MEAN.replace("mean", "maen"), "has no [exercises.maen]"),
        ("<!-- exercise: mean -->\nMy text\n" + VARIANCE, "line 1: this mark is never closed"),
        ("<!-- end -->\n", "line 1: `<!-- end -->` closes nothing"),
    ],
)
def test_bad_marks_lose_no_text(course, text, says):
    files = with_handout(course, text)
    with pytest.raises(GraderError, match=re.escape(says)):
        build(course, "stats")
    assert files.handout.read_text() == text


def test_the_page_stands_alone(course):
    text = "$a<b$ costs $5 or $10\n\n![](a%20b.svg) <img src='a b.svg'>\n\n"
    text += "```python\nif x: pass\n```\n"
    files = with_handout(course, text + MEAN + VARIANCE)
    (files.public / "a b.svg").write_text("<svg/>")
    page = handout_html(files)
    assert page.count("<math") == 1
    assert "<mo>&lt;</mo>" in page
    assert "costs $5 or $10" in page
    assert page.count('src="data:image/svg+xml;base64,PHN2Zy8+"') == 2
    assert '<span class="k">if</span>' in page


@pytest.mark.parametrize(
    "text",
    [
        "![](missing.png)",
        "![](../../solutions/stats/answer.png)",
        "![](https://example.invalid/a.png)",
        "![](assignment.toml)",
        r"$\nonsense{x}$",
        "$x^$",
    ],
)
def test_what_cannot_be_shown_is_refused(course, text):
    files = with_handout(course, f"{text}\n\n{MEAN}{VARIANCE}")
    (files.private / "answer.png").write_bytes(b"private")
    with pytest.raises(GraderError, match=r"README\.md"):
        handout_html(files)


def test_maths_is_spaced_as_in_tex():
    assert mathml(r"p \log_2 p", block=False).count("<mspace") == 2
    assert "<mspace" not in mathml(r"-\ln(x)", block=False)
    assert mathml("(-1) - 2", block=False).count('form="prefix"') == 1
    assert "<mo>≔</mo>" in mathml("a := b", block=False)


def test_a_long_formula_breaks_at_relations_and_terms_but_not_inside_a_bracket():
    def pieces(latex):
        return [
            re.sub("<[^>]*>", "", piece) for piece in mathml(latex, block=True).split("</math>")
        ]

    assert pieces("a = b + c") == ["a=b+c", ""]
    long = "f(x) = -(a + b)(c + d) + (e - f)(g - h) = 0.7219"
    assert pieces(long) == ["f(x)", "=−(a+b)(c+d)", "+(e−f)(g−h)", "=0.7219", ""]


def test_the_contents_link_to_each_section(course):
    text = "# Title\n\nIntro\n\n## A `b`\n\n## [C](#x)\n\n### Minor\n\n## A `b`\n\n"
    page = handout_html(with_handout(course, text + MEAN + VARIANCE))
    contents = page[page.index("<nav") : page.index("</nav>")]
    assert re.findall('href="#(.*?)"', contents) == re.findall('<h2 id="(.*?)"', page)
    assert page.index("Intro") < page.index("<nav") < page.index("<h2")


@pytest.mark.parametrize("files", bundled(), ids=lambda files: files.name)
def test_bundled_assignments_are_built_and_render(files):
    assert not outdated(Course.open(files.root), files.name)
    assert "$" not in re.sub(r"<code.*?</code>", "", handout_html(files), flags=re.S)
