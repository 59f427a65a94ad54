// Which of a learner's copies of each lesson they worked in last. The map uses this too, with no
// JupyterLite on its page, so it reads the browser's storage itself.
export const ROOT = new URL("../../../", import.meta.url);
export const ORIGINAL = "curvelab_lesson"; // in a notebook's metadata: the name that it was published under

// A copy from an earlier site has no such record, and NAME_v2.ipynb is a copy of NAME.ipynb.
export const lessonOf = (name, recorded) => recorded ?? name.replace(/_v\d+\.ipynb$/, ".ipynb");

const settled = (request) => new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }));

async function storedNotebooks() {
  const opening = indexedDB.open(`JupyterLite Storage - ${ROOT.pathname}`);
  opening.onupgradeneeded = () => opening.transaction.abort(); // there is none: leave it so
  const database = await settled(opening);
  try {
    const files = database.transaction("files").objectStore("files");
    const paths = (await settled(files.getAllKeys())).filter((path) => path.endsWith(".ipynb"));
    return await Promise.all(paths.map((path) => settled(files.get(path))));
  } finally {
    database.close();
  }
}

// The path of the latest copy, by the lesson's published name.
export async function latestCopies() {
  const notebooks = await storedNotebooks().catch(() => []);
  notebooks.sort((a, b) => Date.parse(a.last_modified) - Date.parse(b.last_modified));
  return new Map(notebooks.map(({ path, content }) => [lessonOf(path, content?.metadata?.[ORIGINAL]), path]));
}
