// Running cells in a Python that starts slowly, and cannot be interrupted.

// JupyterLab would drop a cell that is run before its kernel has been asked for.
export function patientExecutor({ INotebookCellExecutor, runCell }) {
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
  const found = first?.sharedModel.source.matchAll(/^(?:import|from) (\w+)/gm) ?? [];
  const names = Array.from(found, (match) => match[1]);
  if (names.length) sessionContext.session?.kernel?.createComm("curvelab-import").open({ names });
}

export function explainStop({ commands, shell }) {
  const commandId = "curvelab-site:restart";
  let session;
  commands.addCommand(commandId, { execute: () => session.restartKernel() });
  commands.commandExecuted.connect((_, { id }) => {
    if (id !== "notebook:interrupt-kernel") return;
    session = shell.currentWidget?.sessionContext;
    if (session?.kernelDisplayStatus !== "busy") return;
    const message = "Here, only a restart can stop a running cell. What you have typed will stay.";
    const actions = [{ label: "Restart Python", commandId }];
    commands.execute("apputils:notify", { message, type: "warning", options: { autoClose: 20000, actions } });
  });
}
