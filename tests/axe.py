"""Ask axe-core for a page's faults against WCAG 2.1, levels A and AA."""

import functools
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from tests.browser import evaluate
from tests.conftest import unavailable

PACKAGE = "axe-core@4.14"
RUN = """async (scope) => {
    const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];
    const { violations } = await axe.run(scope, { runOnly, resultTypes: ["violations"] });
    return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}"""


@functools.cache
def script():
    if not shutil.which("npm"):
        unavailable("needs npm on PATH, to fetch axe-core")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["npm", "pack", "--silent", PACKAGE], cwd=folder, check=True, capture_output=True
        )
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            return archive.extractfile("package/axe.min.js").read().decode()


def faults(page, scope="html"):
    """Each fault within the elements that the selector names, as its rule and its HTML."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(script())
    return evaluate(page, RUN, scope)
