// node record.mjs PYODIDE FOLDER: runs the stages in Pyodide, and notes the files that each opens.
import { readFileSync, writeFileSync } from "node:fs";

// Node would not take a file that ends in .js for a module.
const source = readFileSync(new URL("python/files.js", import.meta.url), "base64");
const { EMPTY_ZIP, Files } = await import(`data:text/javascript;base64,${source}`);
const [runtime, folder] = process.argv.slice(2);
const { stages, sizes } = JSON.parse(readFileSync(`${folder}/job.json`, "utf-8"));
const opened = {}; // the first stage to open each file, by its path
let current = Object.keys(stages)[0];
let files;

function fsInit(FS) {
  files = new Files(FS, { all: sizes });
  files.unpack("all", readFileSync(`${folder}/all`));
  // Here, and not in Python, so as to see the libraries that compiled modules link to.
  const open = FS.open;
  FS.open = (path, ...rest) => {
    const stream = open(path, ...rest);
    opened[stream.path] ??= current;
    return stream;
  };
}

writeFileSync(`${folder}/empty.zip`, EMPTY_ZIP);
const { loadPyodide } = await import(runtime);
const pyodide = await loadPyodide({ fsInit, stdLibURL: `${folder}/empty.zip` });
pyodide.pyimport("curvelab.tools.site.kernel").fetch_on_open(files, null, "{}");
for (const [name, { start = "", cells = [] }] of Object.entries(stages)) {
  current = name;
  pyodide.runPython(start);
  for (const cell of cells) {
    const kernel = pyodide.pyimport("pyodide_kernel").kernel_instance;
    kernel.interpreter.send_comm = () => {};
    kernel._parent_header = pyodide.toPy({ header: {}, metadata: {} }); // as the worker sets it
    const reply = await kernel.run(cell);
    if (reply.get("status") !== "ok") {
      console.error(`${cell}\n${reply.get("evalue")}`);
      process.exit(1);
    }
  }
}
writeFileSync(`${folder}/opened.json`, JSON.stringify(opened));
