// Running cells in a Python that starts slowly, and cannot be interrupted.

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

// The toolbar's stop button cannot interrupt this Python, so it offers a restart.
export function explainStop({ commands, shell }) {
  const commandId = "curvelab-site:restart";
  // A notice names the notebook that it was shown for, which may have been closed since.
  const execute = ({ id }) => [...shell.widgets()].find((widget) => widget.id === id)?.sessionContext.restartKernel();
  commands.addCommand(commandId, { execute });
  commands.commandExecuted.connect((_, { id }) => {
    if (id !== "notebook:interrupt-kernel") return;
    const notebook = shell.currentWidget;
    if (notebook?.sessionContext?.kernelDisplayStatus !== "busy") return;
    const message = "Here, only a restart can stop a running cell. What you have typed will stay.";
    const actions = [{ label: "Restart Python", commandId, args: { id: notebook.id } }];
    commands.execute("apputils:notify", { message, type: "warning", options: { autoClose: 20000, actions } });
  });
}
