// The demo and the workbench, at lab/index.html?show=NAME: one output fills the window.
import { linkToMap } from "./buttons.js";

const PRIVACY_NOTE = "Your data stay in this browser, which keeps them until its site data are cleared.";
const PAGES = new Map([
  ["demo", { title: "The projector demo", note: "", code: "from curvelab.tools.demo import Demo\nDemo()" }],
  ["workbench", { title: "The workbench", note: PRIVACY_NOTE, code: "import curvelab as cl\ncl.explore.workbench()" }],
]);

export async function showStandalone(app, load, sharedRendermime) {
  const name = new URLSearchParams(location.search).get("show");
  if (!PAGES.has(name)) return;
  const { title, note, code } = PAGES.get(name);
  const page = Object.assign(document.createElement("div"), { className: "curvelab-alone" });
  page.dataset.name = name;
  const header = page.appendChild(document.createElement("header"));
  header.append(Object.assign(document.createElement("h1"), { textContent: title }));
  header.append(Object.assign(document.createElement("p"), { textContent: note }));
  header.append(linkToMap());
  document.body.append(page);

  await app.started;
  const { Context } = await load("@jupyterlab/docregistry");
  const { OutputAreaModel, SimplifiedOutputArea } = await load("@jupyterlab/outputarea");
  const { Widget } = await load("@lumino/widgets");
  const { registerWidgetManager } = await load("@jupyter-widgets/jupyterlab-manager");
  // ipywidgets wants a notebook. This one is never opened or saved.
  const context = new Context({
    manager: app.serviceManager,
    factory: app.docRegistry.getModelFactory("notebook"),
    path: `${name}.ipynb`,
    kernelPreference: { name: "python" },
  });
  const rendermime = sharedRendermime.clone();
  await context.sessionContext.initialize();
  registerWidgetManager(context, rendermime, []);
  const area = new SimplifiedOutputArea({ model: new OutputAreaModel({ trusted: true }), rendermime });
  Widget.attach(area, page);
  await SimplifiedOutputArea.execute(code, area, context.sessionContext, { cellId: name });
}
