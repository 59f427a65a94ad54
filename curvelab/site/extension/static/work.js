// A learner's notebooks: saved as they change, downloaded, and copied afresh.
export const ROOT = new URL("../../../", import.meta.url);
const STAMP = "curvelab_edition"; // as in course/lessons.py
const PAUSE = 250; // ms from a change to its saving

let persistence;
const unsaved = new Set();
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());

// A function to call on each change. It saves soon after, and never twice at once.
function saver(save) {
  let changed = false;
  return async function onChange() {
    persistence ??= navigator.storage?.persist?.(); // or a browser that is short of room may clear it
    changed = true;
    if (unsaved.has(save)) return;
    unsaved.add(save);
    try {
      while (changed) {
        await new Promise((resume) => setTimeout(resume, PAUSE));
        changed = false;
        await save();
      }
    } finally {
      unsaved.delete(save);
    }
  };
}

// JupyterLab's own saving comes every two minutes, and a closed browser would lose those.
export function keepSaved(context) {
  // JupyterLab explains a failure, such as another tab's newer copy. Then wait for a save by hand.
  let failed = false;
  context.saveState.connect((_, state) => (failed = state === "failed"));
  context.model.contentChanged.connect(saver(() => failed || context.isDisposed || context.save().catch(() => {})));
}

async function sitesCopy(name) {
  const lesson = name.replace(/_v\d+\.ipynb$/, ".ipynb");
  const response = await fetch(new URL(`files/${encodeURIComponent(lesson)}`, ROOT));
  if (!response.ok) throw new Error(`The course has no lesson called ${lesson}.`);
  return { stem: lesson.replace(/\.ipynb$/, ""), content: await response.json() };
}

// Beside the learner's own, under the next free name, as `curvelab update` does.
async function openFreshCopy(app, name) {
  const { contents } = app.serviceManager;
  const { stem, content } = await sitesCopy(name);
  const taken = (await contents.get("")).content.map((file) => file.name);
  let number = 2;
  while (taken.includes(`${stem}_v${number}.ipynb`)) number++;
  const path = `${stem}_v${number}.ipynb`;
  for (const cell of content.cells) cell.id += `-v${number}`; // so that its workbench is fresh too
  await contents.save(path, { type: "notebook", format: "json", content });
  await app.commands.execute("docmanager:open", { path });
}

export function addButtons(app, Widget) {
  const bar = new Widget({ node: document.createElement("nav") });
  bar.id = "curvelab-buttons";
  const add = (tag, properties) => bar.node.appendChild(Object.assign(document.createElement(tag), properties));
  const current = () => app.shell.currentWidget?.context;
  const complain = ({ message }) => app.commands.execute("apputils:notify", { message, type: "error", options: { autoClose: 8000 } });

  const news = add("span", { role: "status" });
  const fresh = add("button", {
    textContent: "Fresh copy",
    title: "Open an untouched copy of this lesson. Yours stays as it is.",
    onclick: () => openFreshCopy(app, current().contentsModel.name).catch(complain),
  });
  const download = add("button", {
    textContent: "Download",
    title: "Your work is saved in this browser only. Download it to keep it safe, or to hand it in.",
    onclick: () => app.commands.execute("docmanager:download"),
  });
  add("a", { textContent: "Course map", href: ROOT });

  async function refresh() {
    const context = current();
    [news.textContent, fresh.disabled, download.disabled] = ["", true, !context];
    await context?.ready;
    if (!context || context !== current()) return;
    history.replaceState(null, "", `?${new URLSearchParams({ path: context.path })}`); // for a reload
    const mine = context.model.getMetadata?.(STAMP);
    const newest = mine && (await sitesCopy(context.contentsModel.name).catch(() => null));
    if (!newest || context !== current()) return;
    fresh.disabled = false;
    if (mine !== newest.content.metadata[STAMP]) news.textContent = "This lesson has a newer edition:";
  }

  app.shell.currentChanged.connect(refresh);
  [fresh.disabled, download.disabled] = [true, true];
  app.shell.add(bar, "top", { rank: 1000 });
}

// Each workbench's table and settings, in a file named after its cell. See workbench/keeping.py.
export function workbenchKeeper(contents) {
  return async (cell) => {
    const path = `workbench-${cell.replace(/[^\w-]/g, "")}.json`;
    const file = await contents.get(path, { content: true, format: "json" }).catch(() => null);
    const kept = file?.content ?? {};
    const changed = saver(() => contents.save(path, { type: "file", format: "json", content: kept }));
    return { kept, keep: (fields) => (Object.assign(kept, fields), changed()) };
  };
}
