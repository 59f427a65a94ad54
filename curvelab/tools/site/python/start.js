// Starts Python in a kernel's worker. JupyterLite takes this for Pyodide's own loader, and gets a
// Python that has the course in it. The work begins on import, before the kernel asks.
import { EMPTY_ZIP, Files } from "./files.js";
import { getNow, interruptBuffer, whenIdle } from "./messages.js";

const HERE = new URL(".", import.meta.url);
// Tells page.js what to show in its status line. An empty text hides the line.
const postStatus = (waitingFor, more) => postMessage({ curvelab: { waitingFor, ...more } });
const IDLE_TIME = 5000; // ms that Python must have had nothing to do, before more packs are fetched
const RUNTIME = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "listing"];
const COMMON = ["lessons", "sympy", "pandas", "scipy-special"];

// The page downloads the packs, and goes on while Python is busy. It sends a blob's URL for each.
// The kernel's own listener must not see these messages.
const copies = new Map();
const arrivals = new EventTarget();
addEventListener("message", (event) => {
  if (!event.data?.curvelab) return;
  copies.set(event.data.curvelab.file, event.data.curvelab.copy);
  arrivals.dispatchEvent(new Event(event.data.curvelab.file));
  event.stopImmediatePropagation();
});

// A pack's content, as a Response of this type.
async function unzipped({ file }, type = "text/javascript") {
  if (!copies.has(file)) await new Promise((resolve) => arrivals.addEventListener(file, resolve));
  if (!copies.get(file)) throw new Error(`${file} is missing`);
  const { body } = await fetch(copies.get(file));
  return new Response(body.pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": type } });
}
const bytesOf = async (pack) => new Uint8Array(await (await unzipped(pack)).arrayBuffer());
const moduleOf = async (pack) => import(URL.createObjectURL(await (await unzipped(pack)).blob()));

// An import cannot await, so this blocks. The message is cleared once Python is free.
function downloadNow(path, message) {
  const file = path.replace("python/", "");
  postStatus(message, { loading: file });
  setTimeout(postStatus, 0, "");
  return getNow(copies.get(file) ?? new URL(`../${path}`, HERE).href);
}

// Start Pyodide, with only the first pack of its files.
async function boot({ packs, lock }) {
  const [loader, glue] = await Promise.all([packs["pyodide.mjs"], packs["pyodide.asm.mjs"]].map(moduleOf));
  // Pyodide has no option for where its WebAssembly comes from.
  const wasm = await unzipped(packs["pyodide.asm.wasm"], "application/wasm");
  const nativeFetch = self.fetch;
  self.fetch = async (url, ...rest) => (String(url).endsWith("pyodide.asm.wasm") ? wasm : nativeFetch(url, ...rest));
  const listing = await (await unzipped(packs.listing)).json();
  const first = await bytesOf(packs.python);
  let files;
  const pyodide = await loader.loadPyodide({
    indexURL: HERE.href,
    createPyodideModule: glue.default,
    stdLibURL: URL.createObjectURL(new Blob([EMPTY_ZIP])),
    lockFileContents: lock,
    convertNullToNone: true,
    fsInit: (FS) => (files = new Files(FS, listing)).unpack("python", first),
  });
  self.fetch = nativeFetch;
  pyodide.pyimport("curvelab.tools.site.kernel").fetch_on_open(files, downloadNow, JSON.stringify(packs));
  return [pyodide, files];
}

async function start() {
  postStatus("Loading Python…");
  const response = await fetch(new URL("index.json", HERE), { cache: "no-cache" });
  if (!response.ok) throw new Error(`index.json is missing (${response.status})`);
  const index = await response.json();
  const named = (names) => names.flatMap((name) => index.packs[name] ?? []);
  postStatus("Loading Python…", { needed: named([...RUNTIME, ...Object.keys(index.start)]) });
  const [pyodide, files] = await boot(index);
  const globals = pyodide.toPy({ __name__: "start" });
  for (const [name, code] of Object.entries(index.start)) {
    if (index.packs[name] && !files.isUnpacked(name)) files.unpack(name, await bytesOf(index.packs[name]));
    pyodide.runPython(code, { globals });
  }
  pyodide.setInterruptBuffer(interruptBuffer);
  postStatus("", { started: true });
  whenIdle(IDLE_TIME, () => postStatus("", { likely: named(COMMON) }));
  return pyodide;
}

const started = start();
started.catch((error) =>
  postStatus(`Python could not start: ${error.message.trim().split("\n").at(-1)}. Check your connection.`, { failed: true }));

export const loadPyodide = () => started;
