"""The committed notebooks are current, suit a reader on GitHub, and their prose is true."""

import base64
import copy
import functools
import re
import statistics

import nbformat
import pytest

from export_student import export_student_copies
from rerun import (
    HEADLINE_PATH,
    NOTEBOOK_DIRECTORY,
    NOTEBOOK_PATHS,
    execute_notebook,
    list_charts,
    list_outputs,
)

each_notebook = pytest.mark.parametrize("path", NOTEBOOK_PATHS, ids=lambda path: path.stem[:2])

# Each measured figure in the prose, and the one output that it reports. "#" stands for the figure.
CLAIMS = {
    "v1": {"only counts words gets # right": "Our model, test set: #"},
    "v2": {
        "snippets it averages #": "Majority class: 50.0%; 60/20/20: #",
        "80/10/10 averages #": "Highest measured: 80/10/10, at #. Data: rotten_tomatoes",
    },
    "v3": {
        "plain words score #": "Majority class: 50.0%; Baseline: #",
        "Porter's stems #": "; Porter stems: #",
        "that reaches #": "; NBLogistic: #",
        "sentence encoder too, #": "; NBLogistic with embeddings: #",
    },
}
FIGURE = r"\d+\.\d%"


@functools.cache
def read_notebook(path):
    return nbformat.read(path, 4)


def list_cells(notebook, cell_type):
    return [cell for cell in notebook.cells if cell.cell_type == cell_type]


def describe_outputs(cell):
    """Return a cell's outputs as text. That of a chart is its title, its data and its values."""
    return [output.get("data", {}).get("text/plain", output) for output in cell.outputs]


def read_prose(path):
    return "\n".join(cell.source for cell in list_cells(read_notebook(path), "markdown"))


def read_outputs(path):
    return "\n".join([*describe_outputs(cell) for cell in list_cells(read_notebook(path), "code")])


def find_figure(text, pattern):
    [figure] = re.findall(re.escape(pattern).replace(r"\#", f"({FIGURE})"), text)
    return figure


def find_false_claims(prose, path):
    """Return the figures in `prose` that differ from their own output, or have none."""
    for claim, output in CLAIMS[path.stem[:2]].items():
        prose = prose.replace(claim.replace("#", find_figure(read_outputs(path), output)), "")
    return re.findall(FIGURE, prose)


@each_notebook
def test_committed_outputs_are_current(path, tmp_path, monkeypatch):
    """If this fails after a change that you meant, run `make notebooks` and read the result."""
    monkeypatch.setenv("PYTHONHASHSEED", str(NOTEBOOK_PATHS.index(path) + 1))
    committed = read_notebook(path)
    executed = execute_notebook(copy.deepcopy(committed), tmp_path)
    for old, new in zip(list_cells(committed, "code"), list_cells(executed, "code"), strict=True):
        assert describe_outputs(old) == describe_outputs(new), old.source
    assert list(tmp_path.iterdir()) == []  # no file is written unless the reader names one


@each_notebook
def test_notebook_renders_on_github(path):
    notebook, charts = read_notebook(path), list_charts(read_notebook(path))
    code_cells = list_cells(notebook, "code")
    assert [cell.execution_count for cell in code_cells] == list(range(1, len(code_cells) + 1))
    assert {o.output_type for o in list_outputs(notebook)} == {"execute_result", "display_data"}
    assert "widgets" not in notebook.metadata and path.stat().st_size < 10**6
    assert notebook.metadata.language_info.version.startswith("3.15")
    assert all(". Data: " in chart.metadata["image/png"]["alt"] for chart in charts)
    assert re.search("Majority class.*Wang and Manning", charts[-1].data["text/plain"])
    assert all(line.count("$$") in (0, 2) for line in read_prose(path).splitlines())


@each_notebook
def test_cells_are_short_and_the_top_says_to_run_them_in_order(path):
    first_cell, second_cell, *_ = read_notebook(path).cells
    sources = [cell.source for cell in list_cells(read_notebook(path), "code")]
    lengths = [len(source.splitlines()) for source in sources]
    assert max(lengths) <= 12 and statistics.median(lengths) <= 6
    assert not re.search(r"\.attrs|\.item\(|\*_|lambda", "\n".join(sources))
    assert "Run the cells in order" in first_cell.source
    assert second_cell.metadata.tags == ["parameters"]


@each_notebook
def test_links_lead_to_sources_and_to_other_notebooks(path):
    links = re.findall(r"\]\(([^)]*)\)", read_prose(path))
    local = {link for link in links if not link.startswith("https://")}
    assert len(links) > len(local) > 0
    assert all((NOTEBOOK_DIRECTORY / link).is_file() for link in local)
    assert {later.name for later in NOTEBOOK_PATHS[NOTEBOOK_PATHS.index(path) + 1 :][:1]} <= local


@each_notebook
def test_each_exercise_has_an_answer_and_names_existing_sections(path):
    prose = read_prose(path)
    numbers = re.findall(r"(?m)^\*\*(\d)\.", prose)
    assert len(numbers) >= 3 and numbers == re.findall(r"to exercise (\d)</summary>", prose)
    assert set(re.findall(r'cells? of "([^"]*)"', prose)) <= set(re.findall(r"(?m)^## (.*)", prose))


def test_student_copies_lack_only_solutions_and_outputs(tmp_path):
    export_student_copies(tmp_path / "student")
    for path in NOTEBOOK_PATHS:
        student_copy = nbformat.read(tmp_path / "student" / path.name, 4)
        expected = [c.source for c in read_notebook(path).cells if "<details>" not in c.source]
        assert [cell.source for cell in student_copy.cells] == expected
        assert list_outputs(student_copy) == []


def test_headline_is_the_last_chart():
    chart = list_charts(read_notebook(NOTEBOOK_PATHS[-1]))[-1]
    assert HEADLINE_PATH.read_bytes() == base64.b64decode(chart.data["image/png"])


@each_notebook
def test_each_figure_in_the_prose_matches_its_own_output(path):
    assert find_false_claims(read_prose(path), path) == []


@each_notebook
def test_figure_from_another_output_is_detected(path):
    prose = read_prose(path)
    for claim in CLAIMS[path.stem[:2]]:
        figure = find_figure(prose, claim)
        other = min(set(re.findall(FIGURE, read_outputs(path))) - {figure})
        changed = prose.replace(claim.replace("#", figure), claim.replace("#", other))
        assert other in find_false_claims(changed, path)


def find_numbers(version, pattern):
    return map(float, re.search(pattern, read_outputs(NOTEBOOK_PATHS[version - 1])).groups())


def test_v1_ties_explain_a_score_below_chance():
    ties, skipped, smoothed = find_numbers(1, r"words tie: (\S+)%;.*?: (\S+)%; Smoothed: (\S+)%")
    assert ties < 50 < skipped < smoothed


def test_v2_careless_and_shuffled_splits_score_higher():
    clean, leaky = find_numbers(2, r"Words, duplicates kept together: (\S+)%;.*?: (\S+)%")
    shuffled, grouped = find_numbers(2, r"Shuffled folds: (\S+)%;.*?: (\S+)%")
    assert leaky > clean + 3 and shuffled > grouped + 3


def test_v3_merging_helps_a_little_with_few_reviews():
    with_few, with_all = find_numbers(3, r"gain over Baseline: (\S+) points .*?, (\S+) at")
    assert 0.3 < with_few < 2 and abs(with_all) < with_few / 2


def test_v3_covariance_helps_and_embeddings_help_most_with_few_labels():
    [gain] = find_numbers(3, r"\+ covariance: \S+%\* \((\S+)\)")
    pattern = r"NBLogistic at 200: (\S+)%.*?5,000: (\S+)%; E5 at 200: (\S+)%.*?5,000: (\S+)%"
    words_few, words_many, embeddings_few, embeddings_many = find_numbers(3, pattern)
    assert gain > 0 and embeddings_few - words_few > embeddings_many - words_many > 0
