// The demo, one explorer or the workbench, at lab/index.html?show=NAME: one output fills the window.
import { CANNOT_SAVE, linkToMap } from "./buttons.js";

const PRIVACY_NOTE = "Your data stay in this browser, which keeps them until its site data are cleared.";
const WORKBENCH = "import curvelab as cl\ncl.explore.workbench()";

// A string in JSON is a string in Python too, so the address is never run as code.
const codeToShow = (...texts) => `from curvelab.tools.site.show import show\nshow(${texts.map((text) => JSON.stringify(text))})`;

// show.py reports the query that would open what is now shown.
function followInAddress(kernel) {
  kernel.registerCommTarget("curvelab-shown", (_, { content }) => history.replaceState(null, "", `?${content.data.query}`));
}

export async function showStandalone(app, load, sharedRendermime, course) {
  const query = new URLSearchParams(location.search);
  if (!query.has("show")) return;
  const name = query.has("demo") ? "demo" : query.get("show");
  const isWorkbench = name === "workbench" && !query.has("scene");
  const code = isWorkbench ? WORKBENCH : codeToShow(location.search.slice(1), JSON.stringify(course));
  const page = Object.assign(document.createElement("main"), { className: "curvelab-alone" });
  const header = page.appendChild(document.createElement("header"));
  if (isWorkbench) {
    const note = window.curvelabCannotSave ? CANNOT_SAVE : PRIVACY_NOTE;
    header.append(Object.assign(document.createElement("h1"), { textContent: "The workbench" }));
    header.append(Object.assign(document.createElement("p"), { textContent: note }));
  }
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
    path: "figure.ipynb",
    kernelPreference: { name: "python" },
  });
  const rendermime = sharedRendermime.clone();
  await context.sessionContext.initialize();
  registerWidgetManager(context, rendermime, []);
  followInAddress(context.sessionContext.session.kernel);
  const area = new SimplifiedOutputArea({ model: new OutputAreaModel({ trusted: true }), rendermime });
  Widget.attach(area, page);
  await SimplifiedOutputArea.execute(code, area, context.sessionContext, { cellId: name });
}
