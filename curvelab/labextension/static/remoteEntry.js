// What JupyterLab asks of a prebuilt extension, written by hand: it calls `init` with the packages
// that it shares, then `get` for the plugins.
(() => {
  const here = document.currentScript.src;
  let shared;

  async function load(name) {
    const [offer] = Object.values(shared[name]);
    const factory = await offer.get();
    return factory();
  }

  async function get() {
    // Voilà loads every extension too, but has no notebook for this one to look after.
    if (!shared["@jupyterlab/notebook"]) return () => [];
    const { makePlugin } = await import(new URL("plugin.js", here));
    const plugin = await makePlugin(load);
    return () => [plugin];
  }

  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB.curvelab = { init: (packages) => void (shared = packages), get };
})();
