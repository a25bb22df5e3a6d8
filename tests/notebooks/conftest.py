"""A notebook whose cells a test can edit and run in any order, as a reader does.

The cells run in this process, so that a test can compare their outputs with their variables.
"""

import ast
import re

import matplotlib.pyplot as plt
import nbformat
import pandas as pd
import pytest

from rerun import NOTEBOOK_DIRECTORY


class InteractiveNotebook:
    """A `fragment` identifies the one code cell that contains it."""

    def __init__(self, path, **parameters):
        cells = nbformat.read(path, 4).cells
        self.prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        self.sources, self.headings, heading = [], [], None
        for cell in cells:
            if cell.cell_type == "code":
                self.sources.append(cell.source)
                self.headings.append(heading)
            else:
                heading = [heading, *re.findall(r"(?m)^## (.*)", cell.source)][-1]
        self.parameters, self.namespace = parameters, {}
        self.results, self.figures = {}, {}  # by cell index

    def __getitem__(self, name):
        return self.namespace[name]

    def find_cell(self, fragment):
        [index] = [index for index, source in enumerate(self.sources) if fragment in source]
        return index

    def replace_code(self, old, new):
        index = self.find_cell(old)
        self.sources[index] = self.sources[index].replace(old, new)
        return self

    def run_cells(self, *fragments):
        for fragment in fragments:
            self.run_cell(self.find_cell(fragment))
        return self

    def run_section(self, heading):
        assert heading in self.headings
        for index, cell_heading in enumerate(self.headings):
            if cell_heading == heading:
                self.run_cell(index)
        return self

    def run_all(self, until=None, skip=()):
        """Run the cells up to the one that contains `until`, except the sections in `skip`."""
        for index in range(len(self.sources) if until is None else self.find_cell(until) + 1):
            if self.headings[index] not in skip:
                self.run_cell(index)
        return self

    def run_cell(self, index):
        *statements, last = ast.parse(self.sources[index]).body
        exec(compile(ast.Module(statements, []), "cell", "exec"), self.namespace)
        if isinstance(last, ast.Expr):
            code = compile(ast.Expression(last.value), "cell", "eval")
        else:
            code = compile(ast.Module([last], []), "cell", "exec")
        self.results[index] = eval(code, self.namespace)
        self.figures[index] = [plt.figure(number) for number in plt.get_fignums()]
        plt.close("all")
        if index == 0:  # as papermill does, after the cell of parameters
            assert self.parameters.keys() <= self.namespace.keys()
            self.namespace.update(self.parameters)

    def get_result(self, fragment):
        return self.results[self.find_cell(fragment)]

    def describe_chart(self, fragment):
        """Return the alt text of a cell's one chart: its title, its data and its values."""
        [figure] = self.figures[self.find_cell(fragment)]
        return repr(figure)

    def describe_outputs(self):
        charts = [*figures for figures in self.figures.values()]
        return "\n".join(map(repr, [*self.results.values(), *charts]))


@pytest.fixture
def open_notebook():
    """Return a function that opens "v1", "v2", "v3" or a path, with some parameters changed."""

    def open_with_parameters(name, **parameters):
        path = next(NOTEBOOK_DIRECTORY.glob(f"{name}_*.ipynb")) if isinstance(name, str) else name
        return InteractiveNotebook(path, **parameters)

    yield open_with_parameters
    for option in ("max_colwidth", "html.use_mathjax", "float_format"):
        pd.reset_option(f"display.{option}")
