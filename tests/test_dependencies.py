"""What the package imports is declared, and the workflows install what is declared."""

import ast
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
DEPENDENCIES = PYPROJECT["project"]["dependencies"]
SITE_EXTRA = PYPROJECT["project"]["optional-dependencies"]["site"]
WORKFLOWS = ROOT / ".github" / "workflows"


def imported_packages(path):
    """The top-level name in each absolute import of a file, even inside a function."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module.split(".")[0]


def packages_of(requirements):
    declared = {canonicalize_name(Requirement(line).name) for line in requirements}
    installed = packages_distributions().items()
    return {name for name, sources in installed if declared & set(map(canonicalize_name, sources))}


def undeclared_imports(folder):
    """Each package that the folder imports and pyproject.toml lacks, with a file that does so."""
    everywhere = {"curvelab", *sys.stdlib_module_names, *packages_of(DEPENDENCIES)}
    in_site = everywhere | packages_of(SITE_EXTRA)
    return {
        package: path.name
        for path in folder.rglob("*.py")
        for package in imported_packages(path)
        if package not in (in_site if path.parent.name == "site" else everywhere)
    }


def commands(workflow, job):
    steps = yaml.safe_load((WORKFLOWS / workflow).read_text())["jobs"][job]["steps"]
    return [step.get("run") or step["uses"] for step in steps]


def test_every_import_is_declared():
    assert undeclared_imports(ROOT / "curvelab") == {}


def test_a_package_that_comes_only_with_another_is_not_declared(tmp_path):
    (tmp_path / "new.py").write_text("import os, sklearn\ndef f():\n    from tornado.web import x")
    assert undeclared_imports(tmp_path) == {"tornado": "new.py"}


def test_the_constraints_are_names_and_versions_that_suit_pyproject():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    assert [line for line in lines if not re.fullmatch(r"[a-z0-9-]+==[\w.]+", line)] == []
    pinned = dict(line.split("==") for line in lines)
    assert "curvelab" not in pinned  # that would be another project of the same name
    for line in [*DEPENDENCIES, *SITE_EXTRA, *PYPROJECT["build-system"]["requires"]]:
        requirement = Requirement(line)
        version = pinned.get(canonicalize_name(requirement.name))
        assert version and version in requirement.specifier, f"Renew constraints.txt for {line}"


def test_the_site_is_built_from_the_constraints_and_opened_before_it_is_published():
    *installs, build, check, upload = commands("site.yml", "build")
    assert all("-c constraints.txt" in line for line in installs if "pip install" in line)
    assert check == f"python -m tests.check_site {build.removeprefix('curvelab site ')}"
    assert upload.startswith("actions/upload-pages-artifact@")


@pytest.mark.skipif(sys.platform != "linux", reason="the workflow's sed is GNU's")
def test_the_weekly_workflow_lifts_every_cap_and_no_floor(tmp_path):
    (tmp_path / "binder").mkdir()
    for name in ("pyproject.toml", "environment.yml", "binder/environment.yml"):
        shutil.copy(ROOT / name, tmp_path / name)
    lines = "\n".join(commands("weekly.yml", "test")).splitlines()
    (sed,) = (line for line in lines if line.startswith("sed "))
    subprocess.run(sed, shell=True, cwd=tmp_path, check=True)
    project = tomllib.loads((tmp_path / "pyproject.toml").read_text("utf-8"))["project"]
    lifted = project["dependencies"] + project["optional-dependencies"]["site"]
    assert lifted == [line.split(",")[0] for line in DEPENDENCIES + SITE_EXTRA]
    assert not re.search("<|~=|==", " ".join(lifted))


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint on PATH")
@pytest.mark.parametrize("workflow", sorted(WORKFLOWS.iterdir()), ids=lambda path: path.name)
def test_actionlint_accepts_the_workflow(workflow):
    assert subprocess.run(["actionlint", workflow]).returncode == 0


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint on PATH")
def test_actionlint_accepts_the_workflow_for_a_teachers_repository():
    page = (ROOT / "docs" / "your-own-course.md").read_text("utf-8")
    (workflow,) = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    assert subprocess.run(["actionlint", "-"], input=workflow, text=True).returncode == 0
