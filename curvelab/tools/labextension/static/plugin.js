// Takes over curvelab's outputs in each notebook, and no others. It changes what is shown, never
// what the notebook holds.
import { Lesson } from "./lesson.js";
import { MARK, isCurvelabOutput, outputClass } from "./output.js";

function addStyles() {
  const link = document.createElement("link");
  link.rel = "stylesheet";
  link.href = new URL("style.css", import.meta.url);
  document.head.append(link);
}

// JupyterLab redraws its toolbar each time the kernel turns busy or idle, which takes longer than a
// frame. So while the learner works an explorer, widgets' messages do not count as being busy.
function untrackWidgetMessages(PageConfig) {
  const OPTION = "untracked_message_types";
  const original = PageConfig.getOption(OPTION);
  const withWidgets = JSON.stringify([...JSON.parse(original || "[]"), "comm_msg"]);
  const choose = ({ target }) => PageConfig.setOption(OPTION, target.closest?.(".curvelab-explorer") ? withWidgets : original);
  for (const kind of ["mousedown", "touchstart", "keydown"]) addEventListener(kind, choose, true);
}

export async function makePlugins(load) {
  const { PageConfig } = await load("@jupyterlab/coreutils");
  const { INotebookTracker } = await load("@jupyterlab/notebook");
  const Output = outputClass(await load("@lumino/widgets"));

  function attach(panel) {
    const lesson = new Lesson(panel, load);
    const registry = panel.content.rendermime; // this notebook's own copy
    const original = registry.preferredMimeType.bind(registry);
    registry.addFactory({ safe: true, mimeTypes: [MARK], createRenderer: () => new Output(lesson) });
    // A rank would not do: outputs saved by curvelab's first release have no type of their own.
    registry.preferredMimeType = (data, safe) => (isCurvelabOutput(data) ? MARK : original(data, safe));
  }

  const plugin = {
    id: "curvelab:outputs",
    description: "Shows curvelab's explorers as pictures while they are not running.",
    autoStart: true,
    optional: [INotebookTracker],
    activate(_, notebooks) {
      if (!notebooks) return;
      addStyles();
      untrackWidgetMessages(PageConfig);
      notebooks.forEach(attach);
      notebooks.widgetAdded.connect((_, panel) => attach(panel));
    },
  };
  return [plugin];
}
