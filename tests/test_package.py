"""Structural checks: the import graph, private members, docstrings and lazy imports."""

import ast
import inspect
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import nbhelpers as nb
from nbhelpers.models.predictions import Decisions
from nbhelpers.text.counts import Counts
from nbhelpers.text.vocabulary import Vocabulary

PACKAGE = Path(nb.__file__).parent
LAYERS = {
    "exercises": 5,
    "labelling": 5,
    "display": 4,
    "experiments": 3,
    "models": 2,
    "text": 1,
    "files": 1,
}
TREES = {
    path.relative_to(PACKAGE).with_suffix("").parts: ast.parse(path.read_text("utf-8"))
    for path in PACKAGE.rglob("*.py")
}


def find_imports(module):
    """Yield the modules of the package that `module` imports."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = (*module[: -node.level], *filter(None, (node.module or "").split(".")))
            for alias in node.names:
                candidates = (*base, alias.name), base, (*base, "__init__")
                yield next(candidate for candidate in candidates if candidate in TREES)


def test_imports_are_acyclic_and_layered():
    graph = {module: set(find_imports(module)) for module in TREES if module != ("__init__",)}
    assert len(list(TopologicalSorter(graph).static_order())) == len(graph)
    edges = {(a[0], b[0]) for a, targets in graph.items() for b in targets if a[0] != b[0]}
    assert ("models", "text") in edges
    assert {(a, b) for a, b in edges if b in LAYERS and LAYERS.get(a, 0) <= LAYERS[b]} == set()


@pytest.mark.parametrize("module", TREES, ids="/".join)
def test_module_reads_no_private_member_of_another(module):
    nodes = list(ast.walk(TREES[module]))
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own |= {node.attr for node in attributes if ast.unparse(node.value) in ("self", "super()")}
    used = {node.attr for node in attributes} | {n.name for n in nodes if isinstance(n, ast.alias)}
    assert {name for name in used - own if re.fullmatch(r"_[a-zA-Z]\w*", name)} <= {"_replace"}


def list_public_callables():
    for value in [*(getattr(nb, name) for name in nb.__all__), Counts, Vocabulary, Decisions]:
        yield value
        if inspect.isclass(value):
            methods = inspect.getmembers(value, inspect.isfunction)
            yield from (
                method for name, method in methods if name[0] != "_" and name != "fit_counts"
            )


def find_undocumented_parameters(function):
    """A parameter must head an entry of the Parameters or Attributes section."""
    sections = re.findall(
        r"(?s)(?:Parameters|Attributes)\n-+\n(.*?)(?=\n\w+\n---|\Z)", inspect.getdoc(function)
    )
    headings = re.findall(r"(?m)^(\S[^:\n]*)", "\n".join(sections))
    documented = {name.strip(" *") for heading in headings for name in heading.split(",")}
    return set(inspect.signature(function).parameters) - documented - {"self"}


@pytest.mark.parametrize(
    "value", dict.fromkeys(list_public_callables()), ids=lambda value: value.__qualname__
)
def test_docstring_documents_parameters_and_has_example(value):
    assert find_undocumented_parameters(value) == set()
    assert ">>> " in inspect.getdoc(value).partition("Examples\n--------")[2]


def test_docstring_check_rejects_substring_match():
    def example(n, name):
        """Take n items.

        Parameters
        ----------
        name : str
            Not n.
        """

    assert find_undocumented_parameters(example) == {"n"}


def test_heavy_libraries_are_imported_lazily():
    script = """if True:
        import sys, nbhelpers as nb
        print(*{"scipy", "regex", "tqdm", "chardet"} & set(sys.modules))
        nb.NBLogistic().fit(["a", "b"], [0, 1]).predict("a")
        print(*{"nltk", "sklearn", "matplotlib", "torch", "scipy.optimize"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
