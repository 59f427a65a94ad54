// One open notebook: which widgets its kernel has, and how to run its cells again.
import { WIDGET } from "./output.js";

// It imports nothing, so it fails quietly in a kernel that has shown none of our widgets.
const SHOWN = "__import__('sys').modules['curvelab.course.live.outputs'].shown_by_cell()";

export class Lesson {
  constructor(panel, load) {
    this.panel = panel;
    this.load = load;
    this.session = panel.sessionContext;
    this.outputs = new Set();
    this.ended = new Set(); // ids that the page still knows, from a kernel that has shut down
    this.shownByCell = {};
    this.requested = false;
    this.firstFactory = panel.content.rendermime.getFactory(WIDGET);
    for (const signal of ["kernelChanged", "statusChanged", "connectionStatusChanged"]) {
      this.session[signal].connect(() => this.refresh());
    }
    this.session.iopubMessage.connect((_, message) => {
      if (message.header.msg_type === "shutdown_reply") {
        this.outputs.forEach((output) => this.ended.add(output.shownId));
      }
      this.refresh();
    });
  }

  get kernel() {
    const kernel = this.session.session?.kernel;
    return kernel?.status === "dead" ? null : kernel;
  }

  watch(output) {
    this.outputs.add(output);
    output.disposed.connect(() => this.outputs.delete(output));
    this.requestShownOnce();
  }

  refresh() {
    this.requestShownOnce();
    this.outputs.forEach((output) => output.refresh());
  }

  // ipywidgets opens a comm for each widget of the kernel, after a reload too.
  has(id) {
    return Boolean(id && this.kernel?.hasComm(id)) && !this.ended.has(id);
  }

  isLive(id) {
    return this.has(id) && this.kernel.connectionStatus === "connected";
  }

  // After a reload, the file may be older than what its cells have shown since.
  async requestShownOnce() {
    if (this.requested || !this.outputs.size || this.kernel?.connectionStatus !== "connected") return;
    this.requested = true;
    const silently = { silent: true, store_history: false, stop_on_error: false };
    const request = { code: "", user_expressions: { SHOWN }, ...silently };
    const reply = await this.kernel.requestExecute(request).done.catch(() => null);
    this.shownByCell = reply?.content.user_expressions?.SHOWN?.data?.["application/json"] ?? {};
    this.refresh();
  }

  cellOf(output) {
    return this.panel.content.widgets.find((cell) => cell.outputArea?.contains(output));
  }

  // The id of the widget that this output's cell has shown since the file was saved, if any.
  unsavedId(output) {
    if (!Object.keys(this.shownByCell).length) return undefined;
    const cell = this.cellOf(output);
    const ours = [...this.outputs].filter((each) => cell?.outputArea.contains(each));
    return this.shownByCell[cell?.model.id]?.[ours.indexOf(output)];
  }

  // Start a kernel if there is none, and make sure that it can show widgets.
  async readyKernel() {
    const { context, content } = this.panel;
    const name = context.model.defaultKernelName || undefined;
    // JupyterLab may not have read the name yet, and would then ask the learner to choose.
    this.session.kernelPreference = { ...this.session.kernelPreference, name };
    await this.session.initialize();
    await this.session.sessionManager.refreshRunning(); // the page is slow to learn of a culling
    if (!this.kernel) await this.session.changeKernel({ name });
    await this.kernel.info;
    // ipywidgets gives up on a notebook that was opened with no kernel.
    if (content.rendermime.getFactory(WIDGET) === this.firstFactory) {
      const { registerWidgetManager } = await this.load("@jupyter-widgets/jupyterlab-manager");
      registerWidgetManager(context, content.rendermime, []);
    }
  }

  // Run the cells from the top down to this output's.
  async wake(output) {
    const { NotebookActions } = await this.load("@jupyterlab/notebook");
    const notebook = this.panel.content;
    const last = this.cellOf(output) ?? notebook.widgets.at(-1);
    const cells = notebook.widgets.slice(0, notebook.widgets.indexOf(last) + 1);
    notebook.mode = "command"; // the button is about to go, and the focus with it
    await this.readyKernel();
    await NotebookActions.runCells(notebook, cells, this.session);
    await notebook.scrollToCell(cells.find(hasFailed) ?? last);
  }
}

function hasFailed(cell) {
  return cell.model.outputs?.toJSON().some((output) => output.output_type === "error");
}
