"""The notebooks run on users' own files, and the released notebooks on today's package."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest

import nbhelpers as nb
from rerun import NOTEBOOK_PATHS, list_charts, list_outputs, remove_progress_bars

each_notebook = pytest.mark.parametrize("name", ["v1", "v2", "v3"])
RELEASED_DIRECTORY = Path(__file__).parent / "released"
SKIPPED_SECTIONS = ["Beyond counting: embeddings", "When not to shuffle"]  # independent of DATA


def write_sixty_rows_in_three_classes(path):
    sites = [nb.load_reviews(site)[:20].assign(label=site) for site in ("imdb", "amazon", "yelp")]
    path.write_text("".join(site.to_csv(index=False, header=False) for site in sites), "utf-8")
    return {}, "amazon: 20 (33%), imdb: 20 (33%), yelp: 20 (33%)"


def write_long_imbalanced_reviews(path):
    snippets, rows = nb.load_reviews("rotten_tomatoes"), ["review\tsentiment"]
    for label, count in (("fresh", 90), ("rotten", 10)):
        texts = snippets.text[snippets.label == label].tolist()
        rows += [" ".join(texts[10 * i : 10 * i + 10]) + f"\t{label}" for i in range(count)]
    path.write_text("\n".join(rows), "utf-8")
    return {}, "fresh: 90 (90%), rotten: 10 (10%)"


def write_russian_with_stars(path):
    rng, rows = np.random.default_rng(0), ["Отзыв;Оценка"]
    neutral = ["этот", "фильм", "очень", "сюжет", "актёры", "музыка", "финал", "совсем", "просто"]
    for stars in [1, 2, 3, 4, 5] * 40:
        opinion = ["скучный", "ужасный"] if stars < 3 else ["отличный", "прекрасный"]
        rows.append(" ".join(rng.choice(neutral + opinion, 9)) + f";{stars}")
    path.write_text("\n".join(rows), "cp1251")
    return {"labels": {1: "плохо", 2: "плохо", 3: None, 4: "хорошо", 5: "хорошо"}}


def write_chinese_with_a_class_of_one(path):
    rng, rows = np.random.default_rng(0), ["text,label", "不知道,其他"]
    for label, opinion in [("好", "香快棒"), ("差", "冷慢贵")] * 40:
        rows.append("".join(rng.choice(list("饭菜很送得也太" + opinion), 8)) + f",{label}")
    path.write_text("\n".join(rows), "utf-8")
    return {}, "其他: 1 (1%)"


def open_with_few_seeds(open_notebook, name, **parameters):
    notebook = open_notebook(name, **parameters)
    edits = {"v2": ("100 if", "2 if"), "v3": ("(10, 20) if", "(2, 2) if")}
    return notebook.replace_code(*edits[name]) if name in edits else notebook


@each_notebook
@pytest.mark.parametrize(
    "write_file",
    [
        write_sixty_rows_in_three_classes,
        write_long_imbalanced_reviews,
        write_chinese_with_a_class_of_one,
    ],
)
def test_users_file_runs_to_the_end(open_notebook, name, write_file, tmp_path):
    read, summary = write_file(tmp_path / "mine.csv")
    notebook = open_with_few_seeds(open_notebook, name, DATA="mine.csv", READ=read, SEED=7)
    outputs = notebook.run_all(skip=SKIPPED_SECTIONS).describe_outputs()
    assert summary in outputs and not re.search(r"\bnan\b", outputs) and "Manning" not in outputs
    assert "Data: mine.csv. Majority class" in notebook.describe_chart("majority = {")


@each_notebook
def test_any_cell_can_run_twice_and_a_sample_gets_no_published_figure(open_notebook, name):
    notebook = open_with_few_seeds(open_notebook, name)
    notebook.replace_code("nb.summarize(reviews)", "reviews = reviews.sample(100, random_state=0)")
    for index, heading in enumerate(notebook.headings):
        if heading not in SKIPPED_SECTIONS:
            notebook.run_cell(index)
            first = repr((notebook.results[index], notebook.figures[index]))
            notebook.run_cell(index)
            assert repr((notebook.results[index], notebook.figures[index])) == first
    chart = notebook.describe_chart("majority = {")
    assert "Data: rotten_tomatoes" in chart and "Manning" not in chart


@each_notebook
def test_ten_rows_are_refused_by_the_cell_that_loads_them(open_notebook, name):
    nb.load_reviews("yelp").head(10).to_csv("ten.csv", index=False)
    notebook = open_notebook(name, DATA="ten.csv")
    with pytest.raises(ValueError, match="too small .* 10 distinct texts"):
        notebook.run_all()
    assert len(notebook.results) == 2  # only the parameters and the imports have run


def test_papermill_sets_the_parameters(tmp_path):
    read = write_russian_with_stars(tmp_path / "mine.csv")
    parameters = ["-p", "DATA", "mine.csv", "-y", f"READ: {read}".replace("None", "null")]
    command = [sys.executable, "-m", "papermill", NOTEBOOK_PATHS[0], "out.ipynb", *parameters]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr[-3000:]
    notebook = remove_progress_bars(nbformat.read(tmp_path / "out.ipynb", 4))
    assert all(output.get("data") for output in list_outputs(notebook))
    assert '<div dir="auto"' in list_outputs(notebook)[0].data["text/html"]
    assert "Data: mine.csv. Majority class" in list_charts(notebook)[-1].data["text/plain"]


@pytest.mark.parametrize("path", NOTEBOOK_PATHS, ids=lambda path: path.stem[:2])
def test_released_notebook_still_runs(open_notebook, path):
    notebook = open_notebook(RELEASED_DIRECTORY / path.name)
    fewer_seeds = {"v2": ("(100 if", "(2 if"), "v3": ("(10, 40) if", "(2, 2) if")}
    if path.stem[:2] in fewer_seeds:
        notebook.replace_code(*fewer_seeds[path.stem[:2]])
    outputs = notebook.run_all().describe_outputs()
    assert re.search(r"Majority class.*: 50\.0%.*Naive Bayes, words \(Wang and Manning\)", outputs)
