// One lesson at a time, filling the window: how it is opened, left and printed.
import { ROOT, latestCopies } from "./latest.js";
import { allSaved } from "./saving.js";

const TYPESETTING_TIME = 300; // ms
const narrow = matchMedia("(max-width: 900px)");

// Go to an address within the site. Leaving the page ends its Python.
export async function leaveFor(address) {
  await allSaved();
  location.assign(new URL(address, ROOT));
}

// A link from one lesson to another opens the learner's latest copy, as the map does.
export function followLinks() {
  addEventListener("click", async (event) => {
    const { href = "", hash } = event.target.closest?.(".jp-RenderedMarkdown a") ?? {};
    const [before, name] = href.replace(hash, "").split(`${ROOT}files/`);
    if (before || !name?.endsWith(".ipynb")) return;
    event.preventDefault();
    event.stopPropagation();
    // Looking up a word is not moving on.
    if (name === "glossary.ipynb") return open(new URL(`lessons/glossary.html${hash}`, ROOT));
    const lesson = decodeURIComponent(name);
    const path = (await latestCopies()).get(lesson) ?? lesson;
    leaveFor(`lab/index.html?${new URLSearchParams({ path })}${hash}`);
  }, true);
}

// JupyterLite's own would open the file list too.
export async function openFromAddress({ commands, restored, shell, started }, documents) {
  const path = new URLSearchParams(location.search).get("path");
  const { hash } = location;
  if (!path) return;
  await started;
  documents.openOrReveal(path)?.setFragment(hash);
  await restored;
  shell.collapseLeft();
  commands.execute("filebrowser:go-to-path", { path, dontShowBrowser: true });
}

// JupyterLab draws a notebook's cells as it finds the time, and then typesets them.
async function printWhole({ content }) {
  await Promise.all(content.widgets.map((cell) => cell.ready));
  await new Promise((resume) => setTimeout(resume, TYPESETTING_TIME));
  print();
}

export function oneAtATime({ shell, restored }, notebooks, { Printing }) {
  // The top bar's Files button stands in for the side bars, which a phone has no room for.
  const showSideBars = () => {
    for (const side of ["left", "right"]) if (shell.isSideTabBarVisible(side) === narrow.matches) shell.toggleSideTabBarVisibility(side);
  };
  narrow.addEventListener("change", showSideBars);
  restored.then(showSideBars);
  shell.currentChanged.connect((_, { newValue }) => narrow.matches && newValue?.context && shell.collapseLeft());

  notebooks.widgetAdded.connect(async (_, panel) => {
    panel[Printing.symbol] = () => () => printWhole(panel); // JupyterLab's own would ask a server
    // Each Python holds half a gigabyte or more. Closing a notebook ends its own.
    const others = notebooks.filter((other) => other.context !== panel.context);
    await allSaved();
    for (const other of others) other.close();
  });
}
