// Takes over curvelab's outputs in each notebook, and the running of cells in each lesson.
import { Lesson, isLesson } from "./lesson.js";
import { MARK, isCurvelabOutput, outputClass } from "./output.js";
import { Session } from "./session.js";
import { announcingVerdicts, describePictures, startAnnouncing } from "./speech.js";

function addStyles() {
  const link = document.createElement("link");
  link.rel = "stylesheet";
  link.href = new URL("style.css", import.meta.url);
  document.head.append(link);
}

// JupyterLab redraws its toolbar each time the kernel turns busy or idle, which takes longer than a
// frame. So while the learner works an explorer, widgets' messages do not count as being busy.
function untrackWidgetMessages(PageConfig, notebooks) {
  const OPTION = "untracked_message_types";
  const original = PageConfig.getOption(OPTION);
  const withWidgets = JSON.stringify([...JSON.parse(original || "[]"), "comm_msg"]);
  function choose({ target }) {
    const isBusy = notebooks.currentWidget?.sessionContext.session?.kernel?.status === "busy"; // then its end must count
    PageConfig.setOption(OPTION, !isBusy && target.closest?.(".curvelab-explorer") ? withWidgets : original);
  }
  for (const kind of ["mousedown", "touchstart", "keydown"]) addEventListener(kind, choose, true);
}

// anywidget holds a widget's messages until its script has loaded, and drops them for good if that
// takes over 2 s, as on a slow computer. Our widgets need no such wait, so they get ipywidgets' handler.
function neverDropMessages({ DOMWidgetModel }) {
  const { initialize, _handle_comm_msg } = DOMWidgetModel.prototype;
  DOMWidgetModel.prototype.initialize = function (attributes, options) {
    if (attributes._anywidget_id?.startsWith("curvelab.")) this._handle_comm_msg = _handle_comm_msg;
    return initialize.call(this, attributes, options);
  };
}

export async function makePlugins(load) {
  const widgets = await load("@jupyter-widgets/base");
  if (widgets) neverDropMessages(widgets);
  // Voilà loads every extension too, but has no notebook for this one to look after.
  if (!(await load("@jupyterlab/notebook"))) return [];

  const { PageConfig } = await load("@jupyterlab/coreutils");
  const { INotebookTracker } = await load("@jupyterlab/notebook");
  const { CodeCell } = await load("@jupyterlab/cells");
  const { Panel, Widget } = await load("@lumino/widgets");
  const Output = outputClass({ Panel, Widget });

  // Every way to run a cell ends here. It is JupyterLab's own for any notebook but a lesson.
  const lessons = new Set();
  const lessonOf = (cell) => [...lessons].find(({ notebook }) => notebook.widgets.includes(cell)); // it has no parent until drawn
  const { execute } = CodeCell;
  CodeCell.execute = (cell, context, metadata) =>
    announcingVerdicts(cell, lessonOf(cell)?.run(cell, metadata) ?? execute(cell, context, metadata));

  function attach(panel) {
    const session = new Session(panel, load);
    // The cells are there before the kernel is, and a learner may run one at once.
    function adoptIfLesson() {
      if (session.lesson || !isLesson(panel.model)) return;
      session.chooseKernel();
      session.lesson = new Lesson(session, execute, Widget);
      lessons.add(session.lesson);
      panel.disposed.connect(() => lessons.delete(session.lesson));
      session.lesson.update();
    }
    panel.model.cells.changed.connect(adoptIfLesson);
    adoptIfLesson();
    const registry = panel.content.rendermime; // this notebook's own copy
    const original = registry.preferredMimeType.bind(registry);
    registry.addFactory({ safe: true, mimeTypes: [MARK], createRenderer: () => new Output(session) });
    // A rank would not do: outputs saved by curvelab's first release have no type of their own.
    registry.preferredMimeType = (data, safe) => (isCurvelabOutput(data) ? MARK : original(data, safe));
    describePictures(registry, session);
  }

  const plugin = {
    id: "curvelab:outputs",
    description: "Gets curvelab's lessons ready, and shows explorers as pictures until then.",
    autoStart: true,
    optional: [INotebookTracker],
    activate(_, notebooks) {
      if (!notebooks) return;
      addStyles();
      startAnnouncing();
      untrackWidgetMessages(PageConfig, notebooks);
      notebooks.forEach(attach);
      notebooks.widgetAdded.connect((_, panel) => attach(panel));
    },
  };
  return [plugin];
}
