// node compile.mjs PYODIDE SCRIPT FOLDER ARCHIVE...: runs bytecode.py on each archive, in Pyodide.
import { readFileSync } from "node:fs";

const [runtime, script, folder, ...archives] = process.argv.slice(2);
const { loadPyodide } = await import(runtime);
// The columns of each instruction serve only to underline source, which the site leaves out.
const pyodide = await loadPyodide({ env: { PYTHONNODEBUGRANGES: "1" } });
pyodide.mountNodeFS("/archives", folder);
pyodide.runPython(readFileSync(script, "utf-8"));
for (const name of archives) pyodide.globals.get("compile_archive")(`/archives/${name}`);
