"""Re-run the notebooks in place, and copy the last chart of the last one for the README."""

import base64
import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from traitlets.config import Config

NOTEBOOK_DIRECTORY = Path(__file__).parent
NOTEBOOK_PATHS = sorted(NOTEBOOK_DIRECTORY.glob("*.ipynb"))
HEADLINE_PATH = NOTEBOOK_DIRECTORY / "headline.png"
# tqdm redraws a bar after a carriage return, and finally overwrites it with spaces.
PROGRESS_BAR = re.compile(r"\r[^\r\n]*\[\d+:\d\d[^\r\n]*|\r *")


def execute_notebook(notebook, working_directory):
    """Run a notebook top to bottom in a new kernel, and return it without progress bars."""
    config = Config(KernelManager={"transport_encryption": "auto"})
    NotebookClient(notebook, config=config, record_timing=False).execute(cwd=str(working_directory))
    return remove_progress_bars(notebook)


def remove_progress_bars(notebook):
    for cell in notebook.cells:
        for output in list(cell.get("outputs", [])):
            if output.output_type == "stream":
                output.text = PROGRESS_BAR.sub("", output.text)
                if not output.text:
                    cell.outputs.remove(output)
    return notebook


def list_outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def list_charts(notebook):
    return [output for output in list_outputs(notebook) if "image/png" in output.get("data", {})]


if __name__ == "__main__":
    for path in NOTEBOOK_PATHS:
        print(path.name, flush=True)
        notebook = execute_notebook(nbformat.read(path, 4), NOTEBOOK_DIRECTORY)
        nbformat.write(notebook, path)
    HEADLINE_PATH.write_bytes(base64.b64decode(list_charts(notebook)[-1].data["image/png"]))
