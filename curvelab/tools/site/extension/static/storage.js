// A browser that blocks cookies, as many do in a frame, refuses all storage, and JupyterLite would
// never start. It then gets storage that lasts as long as the page.
try {
  void localStorage;
} catch {
  window.curvelabCannotSave = true;
  for (const name of ["localStorage", "sessionStorage"]) {
    const items = new Map();
    const value = {
      getItem: (key) => items.get(key) ?? null,
      setItem: (key, item) => items.set(key, String(item)),
      removeItem: (key) => items.delete(key),
      key: (index) => [...items.keys()][index],
      get length() {
        return items.size;
      },
    };
    Object.defineProperty(window, name, { value });
  }
  Object.defineProperty(window, "indexedDB", { value: undefined });
}
