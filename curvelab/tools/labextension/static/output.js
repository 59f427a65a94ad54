// One output: its widget while the kernel has it, else its saved picture, under a line that says why.
export const MARK = "application/vnd.curvelab.live"; // as in outputs.py
export const WIDGET = "application/vnd.jupyter.widget-view+json";

const GUESSES = "curvelab_guesses"; // in a cell's metadata, as in prediction.py
const STARTED = ".curvelab-figure:not([data-frame='0']), .curvelab-prediction";
const PATIENCE = 15; // seconds for a widget to start, before the learner is told that it has not
const WAKE = "Wake it: run the cells down to here";
// The words and the button of each state.
const NOTICES = {
  live: [""],
  asleep: ["Asleep: this is only a saved copy.", WAKE],
  stopped: ["Stopped: Python is no longer running this.", WAKE],
  failed: ["This has not started. If trying again does not help, reload the page.", "Try again"],
  unreachable: ["Stopped: there is no connection to Python. If that lasts, start Jupyter again."],
};

export function isCurvelabOutput(data) {
  // The first release saved an explorer with no MARK.
  const unmarked = "image/png" in data && String(data["text/plain"]).startsWith("Explorer: ");
  return MARK in data || unmarked;
}

// A line of text, with a button if there is something to do about it.
export class Notice {
  constructor(className) {
    this.node = Object.assign(document.createElement("div"), { className });
    this.text = document.createElement("span");
    this.button = document.createElement("button");
    this.button.dataset.lmSuppressShortcuts = "true"; // or Enter would open the cell's editor
    this.node.append(this.text, this.button);
  }

  show(state, words, label, action) {
    this.button.onclick = action;
    if (this.node.dataset.state === state && this.text.textContent === words) return;
    this.node.dataset.state = state;
    this.text.textContent = words;
    this.button.textContent = label ?? "";
    this.button.hidden = !label;
  }
}

export function outputClass({ Panel, Widget }) {
  return class Output extends Panel {
    constructor(session) {
      super();
      this.session = session;
      this.notice = new Notice("curvelab-wake");
      this.addWidget(new Widget({ node: this.notice.node }));
      this.addClass("curvelab-output");
      this.node.addEventListener("curvelab-guess", ({ detail }) => this.keepGuess(detail));
      const observer = new IntersectionObserver((entries) => {
        this.isInView = entries.at(-1).isIntersecting;
        this.refresh();
      });
      observer.observe(this.node);
      this.disposed.connect(() => observer.disconnect());
    }

    get cell() {
      return this.session.cellOf(this);
    }

    get guesses() {
      return this.cell?.model.getMetadata(GUESSES) ?? {};
    }

    keepGuess({ question, kept }) {
      this.cell?.model.setMetadata(GUESSES, { ...this.guesses, [question]: kept });
    }

    async renderModel(model) {
      const { [MARK]: _, [WIDGET]: view, ...still } = model.data;
      this.savedId = view?.model_id;
      this.shownId = null;
      this.session.watch(this);
      if (this.session.isLive(this.savedId)) return this.refresh();
      const drawn = this.draw({ data: still, metadata: model.metadata, trusted: model.trusted });
      this.setState("asleep");
      await drawn;
    }

    // Show the widget if the kernel now has it, or say that it has stopped.
    refresh() {
      const { session } = this;
      if (session.isLive(this.shownId)) return this.setState(this.hasFailed ? "failed" : "live");
      const id = !this.shownId && [this.savedId, session.unsavedId(this)].find((id) => session.isLive(id));
      if (id) return this.showWidget(id);
      const stopped = session.has(this.shownId) ? "unreachable" : "stopped";
      this.setState(this.shownId ? stopped : "asleep");
      if (this.isInView && this.cell) session.lesson?.wakeUnasked(this.cell);
    }

    showWidget(id) {
      this.shownId = id;
      this.setState("live");
      const check = () => {
        if (this.isDisposed) return;
        this.hasFailed = !this.body.node.querySelector(STARTED);
        this.refresh();
        if (this.hasFailed) setTimeout(check, 1000); // it may only be late
      };
      setTimeout(check, 1000 * PATIENCE);
      // The widget comes from the running kernel, so it needs no trust in the file.
      return this.draw({ data: { [WIDGET]: { model_id: id } }, trusted: true });
    }

    // Replace the body by JupyterLab's rendering of this content.
    draw(content) {
      const registry = this.session.panel.content.rendermime;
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
      if (this.node.dataset.state !== state) this.node.dataset.state = state;
      const [words, label] = NOTICES[state];
      const guesses = state === "live" ? [] : Object.values(this.guesses).filter((kept) => kept?.guess !== undefined);
      const said = guesses.map(({ guess }) => ` You said ${guess}.`).join("");
      this.notice.show(state, words + said, label, () => this.session.wake(this));
    }

    onAfterAttach() {
      this.refresh(); // only now can it tell which cell it is in
    }
  };
}
