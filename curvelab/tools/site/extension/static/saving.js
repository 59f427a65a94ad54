// A learner's notebooks and workbenches are saved as they change.
const SAVE_DELAY = 250; // ms from a change to its saving

let persistence;
const pendingSaves = new Map();
export const allSaved = () => Promise.allSettled(pendingSaves.values());
addEventListener("beforeunload", (event) => pendingSaves.size && event.preventDefault());

// A function to call on each change. It saves soon after, and never twice at once.
function debouncedSaver(save) {
  let changed = false;
  async function saveChanges() {
    while (changed) {
      await new Promise((resolve) => setTimeout(resolve, SAVE_DELAY));
      changed = false;
      await save();
    }
  }
  return function onChange() {
    persistence ??= navigator.storage?.persist?.(); // or a browser that is short of room may clear it
    changed = true;
    if (!pendingSaves.has(save)) pendingSaves.set(save, saveChanges().finally(() => pendingSaves.delete(save)));
  };
}

// JupyterLab's own saving comes every two minutes, and a closed browser would lose those.
export function keepSaved(context, contents) {
  let state = "completed";
  context.saveState.connect((_, newState) => (state = newState));
  // JupyterLab explains a failure, such as a clash with another tab. Then wait for a save by hand.
  const save = () => state === "failed" || context.isDisposed || context.save().catch(() => {});
  const onChange = debouncedSaver(save);
  context.model.contentChanged.connect(() => state === "reloading" || onChange());

  // An upload or another tab may replace the file. Show that one, unless this has changes of its own.
  const isIdle = () => !context.isDisposed && state === "completed" && !pendingSaves.has(save);
  async function reloadIfNewer() {
    const file = isIdle() && (await contents.get(context.path, { content: false }).catch(() => null));
    if (!file || !isIdle() || !(Date.parse(file.last_modified) > Date.parse(context.contentsModel.last_modified))) return;
    state = "reloading";
    await context.revert().finally(() => (state = "completed"));
    context.model.dirty = false;
  }
  contents.fileChanged.connect(reloadIfNewer);
  addEventListener("focus", reloadIfNewer);
  // Both outlive the notebook, and would keep it in memory.
  context.disposed.connect(() => {
    contents.fileChanged.disconnect(reloadIfNewer);
    removeEventListener("focus", reloadIfNewer);
  });
}

// Each workbench's table and settings, in a file named after its cell. See workbench/persistence.py.
export function workbenchKeeper(contents) {
  return async (cell) => {
    const path = `workbench-${cell.replace(/[^\w-]/g, "")}.json`;
    const file = await contents.get(path, { content: true, format: "json" }).catch(() => null);
    const kept = file?.content ?? {};
    const changed = debouncedSaver(() => contents.save(path, { type: "file", format: "json", content: kept }));
    return { kept, keep: (fields) => (Object.assign(kept, fields), changed()) };
  };
}
