import ast
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.inputtransformer2 import TransformerManager

fuzz = settings(max_examples=200)


def text_of(kit, *cells):
    return kit.choose({"line_fit.ipynb": kit.notebook(*cells)}).work.main.text


def values_after(text):
    scope = {}
    exec(text, scope)
    return {name: value for name, value in scope.items() if not name.startswith("__")}


def test_errors_point_at_the_cell_and_line(kit):
    markdown = {"cell_type": "markdown", "source": "```python\ndef mean(x): ...\n```"}
    cells = [markdown, "\n\n%matplotlib inline\na = 1", "", "%%time\r\nb = 2\r\nc = 3\n"]
    main = kit.choose({"Copy of line_fit.ipynb": kit.notebook(*cells)}).work.main
    places = {
        node.targets[0].id: main.label(node.lineno)
        for node in ast.parse(main.text).body
        if isinstance(node, ast.Assign)
    }
    assert places["a"] == "Copy of line_fit.ipynb, cell 2, line 4"
    assert places["c"] == "Copy of line_fit.ipynb, cell 4, line 3"
    assert "mean" not in main.text


@pytest.mark.parametrize(
    "cell",
    [
        "%matplotlib inline\nx = 1",
        "!pip install a \\\n  b\nx = 1",
        "!echo it's (\nx = 1",
        "np.exp?\n??np\nx = 1",
        "files = !ls\nt = %timeit -o f()\nx = 1",
        "if True:\n    !ls\nx = 1",
        "%%time\nx = 1",
        "\n# timing\n%%capture out\n!ls\nx = 1",
        "%%writefile line_fit.py\nx = 1",
        "%time x = 1",
        "%time x = 3 - \\\n  2",
        "x = %time 3 % 2",
        "x = (3\n     % 2)\n!ls",
        "x = 3 \\\n  % 2\n!ls",
        "x = int(2\n != 3)",
        "x = '''\n%d\nWhy?\n!'''.count('%d\\nWhy?\\n!')",
        "  if True:\n      x = 1",
        ">>> if True:\n...     x = 1",
        "# is it?\nx = 1  # is it?",
    ],
)
def test_magics_go_and_the_python_stays_on_its_line(kit, cell):
    text = text_of(kit, cell)
    assert values_after(text) == {"x": 1}
    assert text.count("\n") == cell.count("\n") + 1


@pytest.mark.parametrize("magic", ["bash", "html", "timeit", "writefile notes.txt"])
def test_a_body_that_jupyter_would_not_keep_is_dropped(kit, magic):
    assert values_after(text_of(kit, f"%%{magic}\nx = 1")) == {}


def test_an_open_string_in_one_cell_hides_no_import_in_the_next(kit):
    notebook = kit.notebook('"""', "%run aid.py", "import more", kit.done)
    work = kit.choose({"hw.ipynb": notebook, "aid.py": "", "more.py": ""}).work
    assert [helper.module for helper in work.helpers] == ["aid", "more"]


def test_a_module_that_a_cell_writes_can_be_imported(kit):
    notebook = kit.notebook("%%writefile aid.py\nx = 1\n", "import aid", kit.done)
    (helper,) = kit.choose({"hw.ipynb": notebook}).work.helpers
    assert (helper.module, values_after(helper.text)) == ("aid", {"x": 1})
    assert helper.label(2) == "hw.ipynb, cell 1, line 2"


@pytest.mark.parametrize("name", ["line_fit.ipynb.txt", "line_fit.ipynb.json", "line_fit.py"])
def test_a_notebook_under_another_suffix(kit, name):
    assert kit.choose({name: "\ufeff" + kit.notebook(kit.done)}).work.main.text == kit.done


def test_large_outputs_and_checkpoints_cost_nothing(kit):
    outputs = [{"data": {"image/png": "A" * 20_000_000, "json": float("nan")}}]
    cell = {"cell_type": "code", "source": kit.done, "outputs": outputs}
    files = {
        "line_fit.ipynb": kit.notebook(cell),
        ".ipynb_checkpoints/line_fit-checkpoint.ipynb": kit.notebook(kit.other),
    }
    choice = kit.choose({"hw.zip": kit.zip(files)})
    assert choice.work.main.text == kit.done
    assert len(choice.repairs) == 1


@pytest.mark.parametrize(
    ("in_module", "in_notebook", "graded", "versions"),
    [
        (0, 3, "line_fit.ipynb", 1),
        (1, 0, "line_fit.py", 1),
        (1, 2, "line_fit.ipynb", 2),
        (3, 3, "line_fit.py", 2),
    ],
)
def test_module_against_notebook(kit, in_module, in_notebook, graded, versions):
    cells = kit.functions(*["return 2"] * in_notebook)
    cells = [cell.replace("Error", "Error()").replace("TODO", "YOUR CODE HERE") for cell in cells]
    files = {"line_fit.py": kit.module(*["return 1"] * in_module)}
    choice = kit.choose(files | {"line_fit.ipynb": kit.notebook(*cells)})
    assert choice.work.main.name == graded
    assert len(choice.work.versions) == versions


def test_a_notebook_and_its_export_are_the_same_work(kit):
    choice = kit.choose({"hw.py": kit.done, "hw.ipynb": kit.notebook(kit.done, "mean([1])")})
    assert choice.ignored == ["hw.ipynb was left out, because it holds the same work as hw.py."]


def test_a_notebook_that_only_imports_the_module_yields_to_it(kit):
    files = {"line_fit.py": kit.done, "line_fit.ipynb": kit.notebook("from line_fit import *")}
    choice = kit.choose(files)
    assert (choice.work.main.name, choice.repairs) == ("line_fit.py", [])


def test_a_notebook_that_adds_to_the_module_keeps_it(kit):
    mean, slope, cost = kit.functions("return 1", "return 2", "return 3")
    notebook = kit.notebook("from line_fit import *", cost)
    work = kit.choose({"line_fit.py": mean + slope, "line_fit.ipynb": notebook}).work
    assert (work.main.name, work.helpers[0].module) == ("line_fit.ipynb", "line_fit")


def test_a_truncated_notebook_is_held_unless_the_module_would_have_won(kit):
    cut = {"line_fit.ipynb": kit.notebook(kit.done)[:-30]}
    assert "cut short" in kit.choose(cut).held
    assert "cut short" in kit.choose(cut | {"line_fit.py": kit.module("return 1")}).held
    assert kit.choose(cut | {"line_fit.py": kit.done}).work


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["code", "\ud800", "\0", "def mean(x):\r", "%%"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["cells", "source", "cell_type"]), inner)
    ),
    max_leaves=6,
)
CELLS = st.lists(st.fixed_dictionaries({"cell_type": st.just("code"), "source": JSON}), max_size=3)


@fuzz
@given(st.binary() | (JSON | CELLS.map(lambda cells: {"cells": cells})).map(json.dumps))
def test_any_bytes_are_either_work_or_held(kit, content):
    for name in ("line_fit.ipynb", "line_fit.py", "line_fit.zip"):
        choice = kit.choose({name: content})
        assert bool(choice.work) != bool(choice.held)
        assert not choice.work or not set(choice.work.main.text.encode()) & {0, ord("\r")}


PIECES = [*"%!?()'\\#=x \n\n", "%%time", "%time ", '"""', "\\\n", ">>> ", "\f", "\u2028", "%run a"]


@fuzz
@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1).map("".join), max_size=3))
def test_any_cell_keeps_its_lines_and_spares_the_next(kit, cells):
    main = kit.choose({"line_fit.ipynb": kit.notebook(*cells, kit.done)}).work.main
    first, number = main.cells[-1]
    assert (first, number) == (
        1 + sum(len(c.removesuffix("\n").split("\n")) for c in cells),
        len(cells) + 1,
    )
    assert "\n".join(main.text.split("\n")[first - 1 :]) == kit.done


STATEMENTS = [
    *("a = 7 % 4", "b = (9\n% 5)", "c = '''\n!x\ny?\n'''", "d = [1\n != 2]", "e = '?'  # '''"),
    *("%load_ext x", "!ls '", "len?", "if 1:\n    %cd x\n    f = 1", "g = 8 \\\n% 3", "!a \\\n b"),
]


@fuzz
@given(st.lists(st.sampled_from(STATEMENTS), min_size=1).map("\n".join))
def test_a_cell_means_what_it_means_to_ipython(kit, cell):
    class Shell:
        def __getattr__(self, name):
            return lambda *arguments: None

    expected = {"get_ipython": Shell}
    exec(TransformerManager().transform_cell(cell), expected)
    del expected["get_ipython"], expected["__builtins__"]
    assert values_after(text_of(kit, cell)) == expected
