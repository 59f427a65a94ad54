// Starts Python in a kernel's worker. JupyterLite takes this for Pyodide's own loader, and gets a
// Python that has the course in it. The work begins on import, before the kernel asks.

const HERE = new URL(".", import.meta.url);
const say = (waitingFor, more) => postMessage({ curvelab: { waitingFor, ...more } });
const megabytes = (bytes) => Math.round(bytes / 1e6);

async function get(name, options) {
  const response = await fetch(new URL(name, HERE), options);
  if (!response.ok) throw new Error(`${name} is missing (${response.status})`);
  return response;
}

// Each pack as it arrives, by name.
function download(packs) {
  const total = Object.values(packs).reduce((sum, pack) => sum + pack.size, 0);
  let done = 0;
  function count(chunk, stream) {
    const before = megabytes(done);
    done += chunk.length;
    if (done === total) say("Starting Python…");
    else if (megabytes(done) > before) say(`Loading Python: ${megabytes(done)} of ${megabytes(total)} MB`);
    stream.enqueue(chunk);
  }
  async function unzipped({ file }) {
    const counted = (await get(file, { priority: "low" })).body.pipeThrough(new TransformStream({ transform: count }));
    return new Response(counted.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  }
  // Two at a time, so that on a slow line the lesson's text does not wait behind them.
  const lanes = [Promise.resolve(), Promise.resolve()];
  const queued = (pack, k) => (lanes[k % 2] = lanes[k % 2].then(() => unzipped(pack)));
  return Object.fromEntries(Object.entries(packs).map(([name, pack], k) => [name, queued(pack, k)]));
}

// What the page has fetched ahead. The kernel's own listener must not see these messages.
const copies = new Map();
addEventListener("message", (event) => {
  if (!event.data?.curvelab) return;
  copies.set(event.data.curvelab.address, event.data.curvelab.copy);
  event.stopImmediatePropagation();
});

// An import cannot await, and a worker is allowed to block. The words go once Python is free.
function downloadNow(path, words) {
  const address = new URL(`../${path}`, HERE).href;
  say(words, { loading: address });
  setTimeout(say, 0, "");
  const request = new XMLHttpRequest();
  request.open("GET", copies.get(address) ?? address, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    return undefined;
  }
  return request.status === 200 ? request.response : undefined;
}

async function boot(packs, index) {
  const { "pyodide.mjs": loader, "pyodide.asm.mjs": glue, "pyodide.asm.wasm": wasm, "python_stdlib.zip": stdlib, ...packages } = packs;
  const addressOf = async (pack) => URL.createObjectURL(new Blob([await pack], { type: "text/javascript" }));
  const { loadPyodide: loadBare } = await import(await addressOf(loader));
  const { default: createPyodideModule } = await import(await addressOf(glue));
  // Pyodide has no option for where its WebAssembly comes from.
  const usual = self.fetch;
  const headers = { "Content-Type": "application/wasm" };
  self.fetch = async (url, ...rest) =>
    String(url).endsWith("pyodide.asm.wasm") ? new Response(await wasm, { headers }) : usual(url, ...rest);
  const stdLibURL = await addressOf(stdlib);
  const pyodide = await loadBare({ indexURL: HERE.href, createPyodideModule, stdLibURL, lockFileContents: index.lock });
  self.fetch = usual;
  URL.revokeObjectURL(stdLibURL);
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const pack of Object.values(packages)) pyodide.unpackArchive(await pack, "zip", { extractDir });
  pyodide.pyimport("curvelab.tools.site.kernel").prepare(JSON.stringify(index.later), downloadNow);
  return pyodide;
}

async function start() {
  say("Loading Python…");
  const index = await (await get("index.json", { cache: "no-cache" })).json();
  const packs = download(index.start);
  const [pyodide] = await Promise.all([boot(packs, index), ...Object.values(packs)]);
  const soon = ["sympy", "mpmath", "pandas", "scipy"].map((name) => new URL(index.later[name].file, HERE).href);
  say("", { soon });
  return pyodide;
}

const started = start();
started.catch((error) =>
  say(`Python could not start: ${error.message.trim().split("\n").at(-1)}. Check your connection, and reload.`, { failed: true }));

export const loadPyodide = () => started;
