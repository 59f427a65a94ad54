// A lesson gets itself ready: before a cell runs, so do the cells above it that this kernel has not
// run. A bar above the page says whether it is ready.
import { Notice } from "./output.js";
import { announce } from "./speech.js";

const SHIPPED_ID = /^cell-\d\d/; // of a lesson's own cells, in every release
const TIME_LIMIT = 10; // seconds for each of the learner's cells, when it was not they who ran it
const OUTPUT_LIMIT = 100_000; // characters that such a cell may show
const DISPLAY_SIZE = 50; // what any other message counts for
const IN_VIEW = 40; // pixels of a cell that must show
const STOPPED = "This cell was stopped while the lesson was getting ready. Can a loop in it never end?\n";
const GO_ON_AFTER_ERRORS = { tags: ["raises-exception"] };

const sourceOf = (cell) => cell.model.sharedModel.source;
// Whether it is an answer, or a cell that the learner has added.
const isLearners = (cell) => !SHIPPED_ID.test(cell.model.id) || sourceOf(cell).includes("cl.check(");

// A copy records its edition. A lesson in a clone, as on Binder, is known by its cells.
export function isLesson(model) {
  const cells = [...model.cells];
  const hasExercise = cells.some((cell) => /cl\.check\("\d\d-/.test(cell.sharedModel.source));
  const isCopy = model.getMetadata("curvelab_edition") && cells.some(({ type }) => type === "code");
  return isCopy || (hasExercise && cells.some(({ id }) => SHIPPED_ID.test(id)));
}

export class Lesson {
  states = new Map(); // by cell id, in this kernel: "sent", "done" or "failed"
  endless = new Set(); // sources that had to be stopped, and are not run unasked again
  queue = Promise.resolve();
  progress = null; // while it gets ready: the words for the bar, and the cell that is running
  hold = null; // see holdInPlace

  // `execute` is JupyterLab's own way to run a code cell.
  constructor(session, execute, Widget) {
    this.session = session;
    this.execute = execute;
    this.notebook = session.panel.content;
    this.bar = new Notice("curvelab-readiness");
    session.panel.contentHeader.addWidget(new Widget({ node: this.bar.node }));
    this.notebook.addClass("curvelab-lesson");
    this.notebook.activeCellChanged.connect(() => this.progress || this.hold?.abort());
    this.notebook.model.cells.changed.connect(() => this.update());
  }

  get cells() {
    return this.notebook.widgets.filter((cell) => cell.model.type === "code");
  }

  get firstCell() {
    return this.cells.find((cell) => !isLearners(cell)) ?? this.cells[0];
  }

  stateOf(cell) {
    return this.states.get(cell?.model.id);
  }

  // The kernel has gone, and its names with it.
  forget() {
    this.states = new Map();
    this.update();
  }

  // The kernel has outlived a reload, and has run these sources.
  remember(history) {
    for (const cell of this.cells) if (history.includes(sourceOf(cell).trimEnd())) this.states.set(cell.model.id, "done");
    this.update();
  }

  // Run a cell, after those that it needs. Cells are sent in the order in which they were asked for.
  async run(cell, metadata) {
    cell.model.executionState = "running";
    let reply;
    const turn = this.queue.then(async () => {
      const above = this.cells.slice(0, this.cells.indexOf(cell));
      const isReady = await this.getReady(above, cell).finally(() => (cell.model.executionState = "idle"));
      if (isReady) reply = this.send(cell, metadata); // the next cell's turn need not wait for the reply
    });
    this.queue = turn.catch(() => {});
    await turn;
    return reply;
  }

  // Run those of the cells that this kernel lacks. Returns whether `wanted` can now be run.
  async getReady(cells, wanted) {
    // A lesson's cell that failed is tried again, since a download may have been the cause.
    const isMissing = (cell) => !this.stateOf(cell) || (this.stateOf(cell) === "failed" && !isLearners(cell));
    try {
      if (!this.states.size) {
        this.setProgress({ words: "starting Python" });
        await this.session.start();
      }
      const states = this.states;
      const missing = cells.filter((cell) => isMissing(cell) && !this.endless.has(sourceOf(cell)));
      if (wanted && missing.length) this.holdInPlace(wanted);
      for (const [k, cell] of missing.entries()) {
        this.setProgress({ words: `cell ${k + 1} of ${missing.length}`, cell });
        await this.sendUnasked(cell);
        if (states !== this.states) return false; // the kernel was restarted
        if (cell === this.firstCell && this.stateOf(cell) === "failed") { // so every other would
          this.hold?.abort();
          this.notebook.scrollToCell(cell);
          return false;
        }
      }
      return true;
    } finally {
      this.setProgress(null);
    }
  }

  // Send a cell to the kernel, and record what comes of it.
  async send(cell, metadata) {
    const { id } = cell.model;
    const states = this.states;
    states.set(id, "sent");
    try {
      const reply = await this.execute(cell, this.session.context, metadata);
      const status = reply?.content.status ?? "ok";
      if (status === "aborted") states.delete(id);
      else states.set(id, status === "ok" ? "done" : "failed");
      // An error cancels the cells that wait behind it, and JupyterLite sends them no reply.
      if (status === "error") this.cells.filter((other) => this.stateOf(other) === "sent").forEach((other) => other.outputArea.future?.dispose());
      return reply;
    } catch (error) {
      if (cell.outputArea?.future?.isDisposed) states.delete(id); // or else it was sent again
      throw error;
    } finally {
      this.update();
    }
  }

  // The same for a cell that the learner did not ask for, which must not hold them up.
  async sendUnasked(cell) {
    let timer;
    const reply = this.send(cell, GO_ON_AFTER_ERRORS).catch(() => null);
    let printed = 0;
    cell.outputArea.future?.registerMessageHook(({ header, content }) => {
      if (header.msg_type === "execute_input" && isLearners(cell)) timer = setTimeout(() => this.skip(cell), 1000 * TIME_LIMIT);
      printed += content.text?.length ?? DISPLAY_SIZE;
      return printed < OUTPUT_LIMIT || !/stream|display_data/.test(header.msg_type); // the page could not keep up
    });
    await reply;
    clearTimeout(timer);
    if (this.endless.has(sourceOf(cell))) cell.model.outputs.fromJSON([{ output_type: "stream", name: "stderr", text: STOPPED }]);
  }

  skip(cell) {
    this.endless.add(sourceOf(cell));
    this.session.kernel?.interrupt();
  }

  // Outputs above a cell vanish and return as they are run. Scroll so that it does not move.
  // A figure may be drawn long after its cell has run, so this lasts until the learner takes over.
  holdInPlace(cell) {
    this.hold?.abort();
    const hold = (this.hold = new AbortController());
    const scroller = this.notebook.outerNode;
    const box = () => cell.node.getBoundingClientRect();
    const view = scroller.getBoundingClientRect();
    const isInView = box().bottom > view.top + IN_VIEW && box().top < view.bottom - IN_VIEW;
    const top = isInView ? box().top : view.top;
    const observer = new ResizeObserver(() => cell.node.isConnected && (scroller.scrollTop += box().top - top));
    observer.observe(this.notebook.viewportNode);
    hold.signal.onabort = () => observer.disconnect();
    for (const kind of ["wheel", "pointerdown", "keydown"]) addEventListener(kind, () => hold.abort(), { capture: true, passive: true, signal: hold.signal });
  }

  // A figure of a lesson that is ready wakes as it comes into view.
  wakeUnasked(cell) {
    if (this.state === "ready" && !this.stateOf(cell) && cell.model.executionState !== "running") this.run(cell).catch(console.warn);
  }

  setProgress(progress) {
    this.progress = progress;
    this.showState();
  }

  // Mark the cells whose outputs come from this kernel, and show the state.
  update() {
    for (const cell of this.cells) cell.toggleClass("curvelab-current", Boolean(this.stateOf(cell)));
    this.failedCell = this.cells.find((cell) => this.stateOf(cell) === "failed" && !isLearners(cell));
    this.hasBegun = this.stateOf(this.firstCell) === "done";
    this.session.refresh();
  }

  get state() {
    if (this.progress || (!this.hasBegun && this.states.size && !this.failedCell)) return "working";
    return this.hasBegun && !this.failedCell && this.session.isConnected ? "ready" : "not-ready";
  }

  showState() {
    const { words = "the first cell", cell } = this.progress ?? {};
    const show = (text, ...button) => {
      // A screen reader hears of each change of state, and not of each cell on the way.
      if (this.state !== (this.bar.node.dataset.state ?? this.state)) announce(text);
      this.bar.show(this.state, text, ...button);
    };
    if (this.state === "ready") show("Ready: you can run any cell.");
    else if (this.state === "working") show(`Getting ready: ${words}…`, cell && "Skip this cell", () => this.skip(cell));
    else if (this.failedCell) show("Not ready: a cell ended in an error.", "Show it", () => this.notebook.scrollToCell(this.failedCell));
    else if (this.hasBegun) show("Not ready: there is no connection to Python.");
    else show("Not ready: this is a saved copy. Run any cell, or", "Get ready", () => (this.queue = this.queue.then(() => this.getReady(this.cells)).catch(console.warn)));
  }
}
