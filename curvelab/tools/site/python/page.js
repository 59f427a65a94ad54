// The first script of lab/index.html. It starts Python while JupyterLab is still loading, and shows
// what each Python is waiting for.
(() => {
  const HERE = new URL(document.currentScript.src);
  const SHOWS_ONE_OUTPUT = new URLSearchParams(location.search).has("show");
  const RELOADED = "curvelab-reloaded";
  const statusLine = Object.assign(document.createElement("div"), { className: "curvelab-waiting" });
  statusLine.setAttribute("role", "status");
  addEventListener("DOMContentLoaded", () => document.body.append(statusLine));

  // A plain server lets a browser guess how long a lesson or a setting stays current. Always ask.
  const nativeFetch = window.fetch;
  window.fetch = (address, options) => {
    // A page that hides JupyterLab starts sooner without its tools. Its empty settings can say so.
    if (SHOWS_ONE_OUTPUT && String(address).endsWith("/lab/jupyter-lite.ipynb")) address = new URL("one-output.json", HERE);
    return nativeFetch(address, { cache: "no-cache", ...options });
  };

  // JupyterLab adds entries to the history as it opens, and Back would never get past them.
  history.pushState = history.replaceState;

  const statuses = new Map(); // what each worker is waiting for
  window.curvelabWorkers = new Map(); // by the id of their kernel

  function showStatus(worker, text, failed) {
    if (worker.failed) return; // its other downloads must not overwrite the reason
    worker.failed = failed;
    statuses.set(worker, text);
    statusLine.textContent = [...statuses.values()].findLast(Boolean) ?? "";
    statusLine.classList.toggle("curvelab-failed", Boolean(failed));
    if (failed) statusLine.append(Object.assign(document.createElement("button"), { textContent: "Reload", onclick: () => location.reload() }));
  }

  // See start.js.
  function onWorkerStatus(worker, { waitingFor, failed, loading, needed, started, likely }) {
    showStatus(worker, waitingFor, failed);
    worker.loaded.add(loading);
    if (needed) sendNeeded(worker, needed);
    if (started) worker.interrupt(); // to give it a first flag
    if (likely && !SHOWS_ONE_OUTPUT) sendLikely(worker, likely);
  }

  // The page holds one copy of a pack for all its workers. A browser's cache may decline large files.
  const copies = new Map(); // a blob's URL, by the pack's file
  async function fetchAsBlobUrl(file) {
    try {
      const response = await nativeFetch(new URL(file, HERE), { priority: "low" });
      if (response.ok) return URL.createObjectURL(await response.blob());
    } catch (error) {
      console.warn(error);
    }
    copies.delete(file); // so that it can be tried again
  }

  async function send(worker, file) {
    if (!copies.has(file)) copies.set(file, fetchAsBlobUrl(file));
    worker.postMessage({ curvelab: { file, copy: await copies.get(file) } });
  }

  // In the order of their use, and two at a time, so that a lesson's text does not wait behind them.
  function sendNeeded(worker, packs) {
    const megabytes = (some) => Math.round(some.reduce((sum, { size }) => sum + size, 0) / 1e6);
    const queue = packs.values();
    const sent = [];
    async function takeTurns() {
      for (const pack of queue) {
        await send(worker, pack.file);
        sent.push(pack);
        const progress = `Loading Python: ${megabytes(sent)} of ${megabytes(packs)} MB`;
        if (statuses.get(worker)) showStatus(worker, sent.length < packs.length ? progress : "Starting Python…");
      }
    }
    takeTurns();
    takeTurns();
  }

  async function sendLikely(worker, packs) {
    for (const { file } of packs) if (!worker.loaded.has(file)) await send(worker, file);
  }

  // A browser may hold on to a page that was left, for its Back button. That would keep each Python's
  // memory, and bring back a lesson older than the saved one. So the workers end, and it loads anew.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

  // A worker whose messages from start.js reach the status line.
  class MonitoredWorker extends Worker {
    loaded = new Set();

    constructor(...args) {
      super(...args);
      this.addEventListener("message", ({ data }) => data?.curvelab && onWorkerStatus(this, data.curvelab));
      addEventListener("pagehide", () => this.terminate());
    }

    // The kernel's first message names it.
    postMessage(message, ...rest) {
      const kernelId = message?.argumentList?.[0]?.value?.kernelId;
      if (kernelId) window.curvelabWorkers.set(kernelId, this);
      super.postMessage(message, ...rest);
    }

    // See messages.js. The worker gets the new flag only once it has stopped.
    interrupt() {
      URL.revokeObjectURL(this.stopFlag ?? "");
      this.stopFlag = URL.createObjectURL(new Blob(["go"]));
      super.postMessage({ curvelab: { stopFlag: this.stopFlag } });
    }

    terminate() {
      super.terminate();
      this.failed = false;
      showStatus(this, "");
    }
  }

  // Python reaches the learner's files through JupyterLite's service worker, and only if that
  // controlled the page before Python's own worker began. So on a first visit, wait for it.
  async function awaitServiceWorker({ serviceWorker } = navigator) {
    if (!serviceWorker) return;
    serviceWorker.getRegistrations = async () => []; // JupyterLite would unregister all that the host has
    if (serviceWorker.controller) return sessionStorage.removeItem(RELOADED);
    const changed = new Promise((resolve) => serviceWorker.addEventListener("controllerchange", resolve));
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
  let earlyWorker = null;
  let needsEarlyWorker = !crossOriginIsolated;
  awaitServiceWorker().catch(console.warn).then(() => {
    if (needsEarlyWorker) earlyWorker = new MonitoredWorker(new URL(`worker.js${HERE.search}`, HERE), { type: "module" });
  });
  window.Worker = function (address, options) {
    if (!String(address).includes("comlink.worker")) return new MonitoredWorker(address, options);
    const worker = earlyWorker ?? new MonitoredWorker(address, options);
    [earlyWorker, needsEarlyWorker] = [null, false];
    return worker;
  };
})();
