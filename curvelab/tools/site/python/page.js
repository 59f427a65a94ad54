// The first script of lab/index.html. It starts Python while JupyterLab is still loading, and shows
// what each Python is waiting for.
(() => {
  const HERE = new URL(document.currentScript.src);
  const PAUSE = 5000; // ms left to a lesson's first figure before other packages are fetched
  const RELOADED = "curvelab-reloaded";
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

  // Python reaches the learner's files through JupyterLite's service worker, and only if that was in
  // charge before Python's own worker began. So on a first visit, wait for it.
  async function takeCharge({ serviceWorker } = navigator) {
    if (!serviceWorker) return;
    serviceWorker.getRegistrations = async () => []; // JupyterLite would dismiss all that the host has
    if (serviceWorker.controller) return sessionStorage.removeItem(RELOADED);
    const changed = new Promise((resume) => serviceWorker.addEventListener("controllerchange", resume));
    const address = new URL("../service-worker.js?enableCache=false", HERE).href; // as JupyterLite has it
    const earlier = await serviceWorker.getRegistration();
    // A forced reload shuts it out of the page, and only an ordinary one lets it back.
    if (earlier?.active?.scriptURL === address && !sessionStorage.getItem(RELOADED)) {
      sessionStorage.setItem(RELOADED, "yes");
      location.reload();
    } else await serviceWorker.register(address);
    await changed;
  }

  // The kernel has no way to be given a worker, so its first request for one gets this. It uses
  // another kind of worker on a server that sends the headers for isolation.
  let early = null;
  let wanted = !crossOriginIsolated;
  takeCharge().catch(console.warn).then(() => {
    if (wanted) early = new Heard(new URL(`worker.js${HERE.search}`, HERE), { type: "module" });
  });
  window.Worker = function (address, options) {
    if (!String(address).includes("comlink.worker")) return new Heard(address, options);
    const worker = early ?? new Heard(address, options);
    [early, wanted] = [null, false];
    return worker;
  };
})();
