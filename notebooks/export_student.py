"""Write copies of the notebooks without outputs and without the cells tagged "solution"."""

import argparse
from pathlib import Path

from nbconvert import NotebookExporter
from nbconvert.preprocessors import ClearOutputPreprocessor, TagRemovePreprocessor


def export_student_copies(output_directory):
    exporter = NotebookExporter()
    exporter.register_preprocessor(TagRemovePreprocessor(remove_cell_tags={"solution"}), True)
    exporter.register_preprocessor(ClearOutputPreprocessor(), True)
    output_directory.mkdir(parents=True, exist_ok=True)
    for path in sorted(Path(__file__).parent.glob("*.ipynb")):
        content, _ = exporter.from_filename(str(path))
        (output_directory / path.name).write_text(content, encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path, help="earlier copies in it are replaced")
    export_student_copies(parser.parse_args().output_directory)
