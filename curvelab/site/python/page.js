// The first script of lab/index.html. It starts Python while JupyterLab is still loading, and shows
// what each Python is waiting for.
(() => {
  const HERE = new URL(document.currentScript.src);
  const PAUSE = 5000; // ms left to a lesson's first figure before other packages are fetched
  const line = Object.assign(document.createElement("div"), { className: "curvelab-waiting" });
  line.setAttribute("role", "status");
  addEventListener("DOMContentLoaded", () => document.body.append(line));

  // A plain server lets a browser guess how long a lesson or a setting stays current. Always ask.
  const usual = window.fetch;
  window.fetch = (address, options) => usual(address, { cache: "no-cache", ...options });

  // JupyterLab adds entries to the history as it opens, and Back would never get past them.
  history.pushState = history.replaceState;

  const waits = new Map();
  const fetched = new Map();

  function hear(worker, { waitingFor, failed, loading, soon = [] }) {
    if (worker.failed) return; // its other downloads must not talk over the reason
    worker.failed = failed;
    worker.loaded.add(loading);
    waits.set(worker, waitingFor);
    line.textContent = [...waits.values()].findLast(Boolean) ?? "";
    line.classList.toggle("curvelab-failed", Boolean(failed));
    if (soon.length) setTimeout(fetchFor, PAUSE, worker, soon);
  }

  // The page holds one copy for all its workers. A browser's cache may decline files of this size.
  async function copyOf(address) {
    const response = await usual(address, { priority: "low" });
    return response.ok ? URL.createObjectURL(await response.blob()) : undefined;
  }

  async function fetchFor(worker, addresses) {
    for (const address of addresses) {
      if (worker.loaded.has(address)) continue;
      if (!fetched.has(address)) fetched.set(address, copyOf(address).catch(() => {}));
      worker.postMessage({ curvelab: { address, copy: await fetched.get(address) } });
    }
  }

  // A browser may hold on to a page that was left, for its Back button. That would keep each Python's
  // memory, and bring back a lesson older than the saved one. So the workers end, and it loads anew.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

  class Heard extends Worker {
    loaded = new Set();

    constructor(...given) {
      super(...given);
      this.addEventListener("message", ({ data }) => data?.curvelab && hear(this, data.curvelab));
      addEventListener("pagehide", () => this.terminate());
    }

    terminate() {
      super.terminate();
      this.failed = false;
      hear(this, { waitingFor: "" });
    }
  }

  // The kernel has no way to be given a worker, so its first request for one gets this. It uses
  // another kind of worker on a server that sends the headers for isolation.
  let early = crossOriginIsolated ? null : new Heard(new URL(`worker.js${HERE.search}`, HERE), { type: "module" });
  window.Worker = function (address, options) {
    if (!early || !String(address).includes("comlink.worker")) return new Heard(address, options);
    const worker = early;
    early = null;
    return worker;
  };
})();
