// What the site adds to JupyterLite.
import { showAlone } from "./alone.js";
import { addButtons, keepSaved, workbenchKeeper } from "./work.js";

const adopted = new WeakSet();

async function adopt(context) {
  if (!context || adopted.has(context)) return;
  adopted.add(context);
  await context.ready;
  keepSaved(context);
  context.sessionContext.kernelChanged.connect(() => importAhead(context));
  importAhead(context);
}

// While the learner reads, Python can load the packages that the first cell will import.
function importAhead({ model, sessionContext }) {
  const first = [...(model.cells ?? [])].find((cell) => cell.type === "code");
  const found = first?.sharedModel.source.matchAll(/^(?:import|from) (\w+)/gm) ?? [];
  const names = Array.from(found, (match) => match[1]);
  if (names.length) sessionContext.session?.kernel?.createComm("curvelab-import").open({ names });
}

export async function makePlugin(load) {
  const { IDocumentManager, IDocumentWidgetOpener } = await load("@jupyterlab/docmanager");
  const { IRenderMimeRegistry } = await load("@jupyterlab/rendermime");
  const { Widget } = await load("@lumino/widgets");

  return {
    id: "curvelab-site:plugin",
    description: "Keeps a learner's work, and shows the demo and the workbench alone.",
    autoStart: true,
    requires: [IDocumentManager, IDocumentWidgetOpener, IRenderMimeRegistry],
    activate(app, documents, opener, rendermime) {
      opener.opened.connect((_, widget) => adopt(documents.contextForWidget(widget)));
      globalThis.curvelabKeeper = workbenchKeeper(app.serviceManager.contents);
      addButtons(app, Widget);
      showAlone(app, load, rendermime);
    },
  };
}
