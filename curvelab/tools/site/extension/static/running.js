// Running and stopping cells in a Python that starts slowly, and has no signals.
const STOP_TIME = 6000; // ms for a cell to stop, before a restart is offered

// JupyterLab would drop a cell that is run before its kernel has been asked for.
export function waitingExecutor({ INotebookCellExecutor, runCell }) {
  async function runWhenReady(options) {
    if (options.cell.model.type === "code") await options.sessionContext?.ready;
    return runCell(options);
  }
  return {
    id: "curvelab-site:cell-executor",
    description: "Holds a cell until there is a kernel to run it.",
    autoStart: true,
    provides: INotebookCellExecutor,
    activate: () => ({ runCell: runWhenReady }),
  };
}

// While the learner reads, Python can load the packages that the first cell will import.
export function importAhead({ model, sessionContext }) {
  const first = [...(model.cells ?? [])].find((cell) => cell.type === "code");
  // The package of each line that starts "import NAME" or "from NAME".
  const found = first?.sharedModel.source.matchAll(/^(?:import|from) (\w+)/gm) ?? [];
  const names = Array.from(found, (match) => match[1]);
  if (names.length) sessionContext.session?.kernel?.createComm("curvelab-import").open({ names });
}

// With no service worker, Python cannot see the file list. A teacher's modules and data must still load.
export function supplyFiles({ path, sessionContext }, pack) {
  const code = `__import__("curvelab.tools.site.published", fromlist="_").published_copy(${JSON.stringify(pack)}, ${JSON.stringify(path)})`;
  let supplied = null; // the kernel that has them
  function supply(_, status) {
    const kernel = sessionContext.session?.kernel;
    if (status === "restarting") supplied = null;
    else if (kernel && kernel !== supplied && !navigator.serviceWorker?.controller) {
      supplied = kernel;
      kernel.requestExecute({ code, silent: true, stop_on_error: false }).done.catch(console.warn);
    }
  }
  sessionContext.kernelChanged.connect(supply);
  sessionContext.statusChanged.connect(supply);
  supply();
}

// JupyterLite's own interrupt only drops the cells that are waiting. Stop the running one too.
export function enableStop({ commands }, client, notebooks) {
  const commandId = "curvelab-site:restart";
  const sessionOf = (id) => notebooks.find(({ sessionContext }) => sessionContext.session?.kernel?.id === id)?.sessionContext;
  commands.addCommand(commandId, { execute: ({ id }) => sessionOf(id)?.restartKernel() });
  const dropWaiting = client.interrupt.bind(client);
  client.interrupt = (id) => {
    curvelabWorkers.get(id)?.interrupt();
    // A loop may catch the interruption, or be in compiled code that never looks for one.
    const session = sessionOf(id);
    if (session?.kernelDisplayStatus === "busy") {
      const message = "The cell has not stopped. A restart will end it, and what you have typed will stay.";
      const options = { autoClose: false, actions: [{ label: "Restart Python", commandId, args: { id } }] };
      const timer = setTimeout(() => commands.execute("apputils:notify", { message, type: "warning", options }), STOP_TIME);
      session.statusChanged.connect(() => clearTimeout(timer));
    }
    return dropWaiting(id);
  };
}
