// A learner's notebooks and workbenches are saved as they change.
const PAUSE = 250; // ms from a change to its saving

let persistence;
const unsaved = new Map();
export const allSaved = () => Promise.allSettled(unsaved.values());
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());

// A function to call on each change. It saves soon after, and never twice at once.
function saver(save) {
  let changed = false;
  async function saveChanges() {
    while (changed) {
      await new Promise((resume) => setTimeout(resume, PAUSE));
      changed = false;
      await save();
    }
  }
  return function onChange() {
    persistence ??= navigator.storage?.persist?.(); // or a browser that is short of room may clear it
    changed = true;
    if (!unsaved.has(save)) unsaved.set(save, saveChanges().finally(() => unsaved.delete(save)));
  };
}

// JupyterLab's own saving comes every two minutes, and a closed browser would lose those.
export function keepSaved(context, contents) {
  let state = "completed";
  context.saveState.connect((_, now) => (state = now));
  // JupyterLab explains a failure, such as a clash with another tab. Then wait for a save by hand.
  const save = () => state === "failed" || context.isDisposed || context.save().catch(() => {});
  const onChange = saver(save);
  context.model.contentChanged.connect(() => state === "reloading" || onChange());

  // An upload or another tab may replace the file. Show that one, unless this has changes of its own.
  const isAtRest = () => !context.isDisposed && state === "completed" && !unsaved.has(save);
  async function catchUp() {
    const file = isAtRest() && (await contents.get(context.path, { content: false }).catch(() => null));
    if (!file || !isAtRest() || !(Date.parse(file.last_modified) > Date.parse(context.contentsModel.last_modified))) return;
    state = "reloading";
    await context.revert().finally(() => (state = "completed"));
    context.model.dirty = false;
  }
  contents.fileChanged.connect(catchUp);
  addEventListener("focus", catchUp);
}

// Each workbench's table and settings, in a file named after its cell. See workbench/persistence.py.
export function workbenchKeeper(contents) {
  return async (cell) => {
    const path = `workbench-${cell.replace(/[^\w-]/g, "")}.json`;
    const file = await contents.get(path, { content: true, format: "json" }).catch(() => null);
    const kept = file?.content ?? {};
    const changed = saver(() => contents.save(path, { type: "file", format: "json", content: kept }));
    return { kept, keep: (fields) => (Object.assign(kept, fields), changed()) };
  };
}
