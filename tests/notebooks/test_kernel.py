"""Output in a kernel: progress bars, which are not stored with the notebook, and charts."""

from nbformat.v4 import new_code_cell, new_notebook

import rerun

SETUP = """
import time
from nbhelpers import progress
progress.DELAY_SECONDS = 0.05

def work():
    for _ in progress.progress("Waiting", range(3)):
        time.sleep(0.11)
"""
EXPECTED_OUTPUTS = {
    "work()": "",
    "work(); 6 * 7": "42",
    "for _ in progress.progress('Outer', iter(range(2))): work()": "",
    "print('before'); work(); print('after')": "before\nafter\n",
}


def join_outputs(cell):
    return "".join(output.get("text") or output.data["text/plain"] for output in cell.outputs)


def test_progress_bars_are_shown_then_removed_and_other_output_is_kept(tmp_path, monkeypatch):
    notebook = new_notebook(cells=[new_code_cell(code) for code in (SETUP, *EXPECTED_OUTPUTS)])
    with monkeypatch.context() as patch:
        patch.setattr(rerun, "remove_progress_bars", lambda unchanged: unchanged)
        cells = rerun.execute_notebook(notebook, tmp_path).cells[1:]
    assert all("Waiting:" in join_outputs(cell) for cell in cells)
    rerun.remove_progress_bars(notebook)
    assert {cell.source: join_outputs(cell) for cell in cells} == EXPECTED_OUTPUTS
    assert cells[0].outputs == []


def test_progress_bar_starts_no_child_process(tmp_path):
    """A child that ignores SIGTERM, such as the resource tracker, delays each kernel restart."""
    cells = SETUP, "work(); import psutil; psutil.Process().children()"
    notebook = new_notebook(cells=[new_code_cell(code) for code in cells])
    assert join_outputs(rerun.execute_notebook(notebook, tmp_path).cells[1]) == "[]"


def test_chart_is_drawn_once(tmp_path):
    code = """import nbhelpers as nb
draws = []
nb.plot_accuracy({"a": 0.5}).figure.canvas.mpl_connect("draw_event", draws.append);"""
    notebook = new_notebook(cells=[new_code_cell(code), new_code_cell("len(draws)")])
    rerun.execute_notebook(notebook, tmp_path)
    assert (len(rerun.list_charts(notebook)), join_outputs(notebook.cells[1])) == (1, "1")
