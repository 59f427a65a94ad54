// Python's files. Each is there from the start, but is empty until its pack has been unpacked.
// Pyodide wants the standard library as a zip. It gets an empty one, and finds ours in a folder.
export const EMPTY_ZIP = Uint8Array.of(0x50, 0x4b, 5, 6, ...Array(18).fill(0));
const ORDINARY_FILE = 0o100666;

export class Files {
  #missing = new Map(); // the name of each empty file's pack, by its path

  // `listing` has, for each pack, the size of each of its files by path. `FS` is Pyodide's.
  constructor(FS, listing) {
    this.FS = FS;
    this.listing = listing;
    const folders = new Map();
    for (const [name, sizes] of Object.entries(listing)) {
      for (const path in sizes) {
        const [, parent, file] = path.match(/(.*)\/(.*)/);
        if (!folders.has(parent)) {
          FS.mkdirTree(parent);
          folders.set(parent, FS.lookupPath(parent).node);
        }
        const folder = folders.get(parent);
        folder.node_ops.mknod(folder, file, ORDINARY_FILE); // three times as fast as FS.create
        this.#missing.set(path, name);
      }
    }
  }

  // The pack that has yet to fill this file, or "".
  packOf(path) {
    return this.#missing.get(path) ?? "";
  }

  isUnpacked(name) {
    return !this.packOf(Object.keys(this.listing[name])[0]);
  }

  // A pack's bytes are its files, end to end. They are used where they lie, with no copy.
  unpack(name, bytes) {
    let start = 0;
    for (const [path, size] of Object.entries(this.listing[name])) {
      this.FS.writeFile(path, bytes.subarray(start, (start += size)), { canOwn: true });
      this.#missing.delete(path);
    }
  }
}
