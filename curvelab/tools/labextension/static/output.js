// One output: its widget while the kernel has it, else its saved picture, under a line that says why.
export const MARK = "application/vnd.curvelab.live"; // as in outputs.py
export const WIDGET = "application/vnd.jupyter.widget-view+json";

const STATUS_TEXT = {
  live: "",
  asleep: "Asleep: this is only a saved copy.",
  stopped: "Stopped: Python is no longer running this.",
  unreachable: "Stopped: there is no connection to Python. If that lasts, start Jupyter again.",
};

export function isCurvelabOutput(data) {
  // The first release saved an explorer with no MARK.
  const unmarked = "image/png" in data && String(data["text/plain"]).startsWith("Explorer: ");
  return MARK in data || unmarked;
}

export function outputClass({ Panel, Widget }) {
  return class Output extends Panel {
    constructor(lesson) {
      super();
      this.lesson = lesson;
      this.statusLine = new Widget();
      this.statusLine.addClass("curvelab-wake");
      this.statusText = document.createElement("span");
      this.statusText.setAttribute("role", "status");
      this.button = document.createElement("button");
      this.button.textContent = "Wake it: run the cells down to here";
      this.button.dataset.lmSuppressShortcuts = "true"; // or Enter would open the cell's editor
      this.button.onclick = () => lesson.wake(this);
      this.statusLine.node.append(this.statusText, this.button);
      this.addWidget(this.statusLine);
      this.addClass("curvelab-output");
    }

    async renderModel(model) {
      const { [MARK]: _, [WIDGET]: view, ...still } = model.data;
      this.savedId = view?.model_id;
      this.shownId = null;
      this.lesson.watch(this);
      if (this.lesson.isLive(this.savedId)) return this.refresh();
      const drawn = this.draw({ data: still, metadata: model.metadata, trusted: model.trusted });
      this.setState("asleep");
      await drawn;
      const picture = this.body.node.querySelector("img:not([alt])");
      picture?.setAttribute("alt", still["text/plain"] ?? "");
    }

    // Show the widget if the kernel now has it, or say that it has stopped.
    refresh() {
      if (this.shownId) {
        const stopped = this.lesson.has(this.shownId) ? "unreachable" : "stopped";
        return this.setState(this.lesson.isLive(this.shownId) ? "live" : stopped);
      }
      const id = [this.savedId, this.lesson.unsavedId(this)].find((id) => this.lesson.isLive(id));
      if (!id) return;
      this.shownId = id;
      this.setState("live");
      // The widget comes from the running kernel, so it needs no trust in the file.
      return this.draw({ data: { [WIDGET]: { model_id: id } }, trusted: true });
    }

    // Replace the body by JupyterLab's rendering of this content.
    draw(content) {
      const registry = this.lesson.panel.content.rendermime;
      const safety = content.trusted ? "any" : "ensure";
      const { "text/plain": _, ...rich } = content.data; // without it, a still is not taken for ours
      const type = registry.preferredMimeType(rich, safety) ?? "text/plain";
      this.body?.dispose();
      this.body = registry.createRenderer(type);
      this.addWidget(this.body);
      return this.body.renderModel(registry.createModel(content));
    }

    setState(state) {
      if (this.body) this.body.node.inert = Boolean(this.shownId) && state !== "live";
      if (this.node.dataset.state === state) return;
      this.node.dataset.state = state;
      this.statusLine.setHidden(state === "live");
      this.statusText.textContent = STATUS_TEXT[state];
      this.button.hidden = state === "unreachable";
    }

    onAfterAttach() {
      this.refresh(); // only now can it tell which cell it is in
    }
  };
}
