// What the site adds to JupyterLite.
import { showStandalone } from "./standalone.js";
import { addButtons } from "./buttons.js";
import { followLinks, oneAtATime, openFromAddress } from "./layout.js";
import { ORIGINAL, ROOT, lessonOf } from "./latest.js";
import { enableStop, importAhead, supplyFiles, waitingExecutor } from "./running.js";
import { keepSaved, workbenchKeeper } from "./saving.js";

const attached = new WeakSet();

// Once for each open document: save it as it changes, and load its packages early.
async function attach(context, app, course) {
  if (!context || attached.has(context)) return;
  attached.add(context);
  if (course.has_files) supplyFiles(context, course.files);
  await context.ready;
  // A copy from an earlier site is known only by its name, so record that before it is lost.
  const { path } = context;
  context.pathChanged.connect(() => context.model.setMetadata?.(ORIGINAL, lessonOf(path, context.model.getMetadata(ORIGINAL))));
  keepSaved(context, app.serviceManager.contents);
  context.sessionContext.kernelChanged.connect(() => importAhead(context));
  importAhead(context);
}

// A cache may hold the page of an earlier deployment, which would start that one's Python.
function reloadIfStale() {
  const style = new URL("style.css", import.meta.url).href;
  const isCurrent = [...document.querySelectorAll("link")].some(({ href }) => href === style);
  if (!isCurrent && performance.getEntriesByType("navigation")[0]?.type !== "reload") location.reload();
}

export async function makePlugins(load) {
  reloadIfStale();
  const course = await (await fetch(new URL("course.json", ROOT))).json(); // see build.py
  const apputils = await load("@jupyterlab/apputils");
  const { IDocumentManager, IDocumentWidgetOpener } = await load("@jupyterlab/docmanager");
  const { IRenderMimeRegistry } = await load("@jupyterlab/rendermime");
  const { IServiceWorkerManager } = await load("@jupyterlite/apputils");
  const { IKernelClient } = await load("@jupyterlite/services");
  const { INotebookTracker } = await load("@jupyterlab/notebook");
  const { Widget } = await load("@lumino/widgets");

  const main = {
    id: "curvelab-site:plugin",
    description: "Keeps a learner's work, and shows the demo and the workbench alone.",
    autoStart: true,
    requires: [IDocumentManager, IDocumentWidgetOpener, IRenderMimeRegistry, IServiceWorkerManager, IKernelClient, INotebookTracker],
    activate(app, documents, opener, rendermime, serviceWorker, kernelClient, notebooks) {
      // A kernel asks this before it uses the file list. JupyterLite's own answer may be early or late.
      Object.defineProperty(serviceWorker, "enabled", { get: () => Boolean(navigator.serviceWorker?.controller) });
      opener.opened.connect((_, widget) => attach(documents.contextForWidget(widget), app, course));
      globalThis.curvelabKeeper = workbenchKeeper(app.serviceManager.contents);
      addButtons(app, notebooks, Widget);
      oneAtATime(app, notebooks, apputils);
      enableStop(app, kernelClient, notebooks);
      openFromAddress(app, documents);
      followLinks();
      showStandalone(app, load, rendermime, course);
    },
  };
  return [main, waitingExecutor(await load("@jupyterlab/notebook"))];
}
