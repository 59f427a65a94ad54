// Shows the frames that figure.py sends, and reports pointer and key events. It does no mathematics.
const SVG = "http://www.w3.org/2000/svg";
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
const NARROW = 440; // pixels; with less room than this, Python lays the figure out again
const FIELDS = ".widget-inline-hbox :is(select, input, textarea, .noUi-handle, .widget-readout)";

function add(parent, tag, className) {
  const svg = ["svg", "g", "path"].includes(tag);
  const node = svg ? document.createElementNS(SVG, tag) : document.createElement(tag);
  if (className) node.setAttribute("class", className);
  return parent.appendChild(node);
}

// Set only the attributes that differ.
function set(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (node.getAttribute(name) !== String(value)) node.setAttribute(name, value);
  }
}

// Give `parent` one child for each item, keeping the nodes that it has.
function patch(parent, items, make, update) {
  while (parent.children.length > items.length) parent.lastChild.remove();
  items.forEach((item, k) => update(parent.children[k] ?? make(parent), item, k));
}

function setText(node, text) {
  if (node.childElementCount || node.textContent !== text) node.textContent = text;
}

// One block of the readout: a line of text, or a table whose first row is its heading.
function setBlock(node, block) {
  if (typeof block === "string") return setText(node, block);
  if (!node.childElementCount) node.textContent = "";
  patch(node.firstChild ?? add(node, "table"), block, (table) => add(table, "tr"), (row, cells, k) =>
    patch(row, cells, () => add(row, k ? "td" : "th"), setText));
}

// ipywidgets names no slider, and no control that lacks a description. A tooltip serves for one.
function nameControls(scope) {
  for (const field of scope.querySelectorAll(FIELDS)) {
    const control = field.closest(".widget-inline-hbox");
    const label = control.querySelector("label");
    const name = label?.textContent.trim() || label?.title || field.title || control.title;
    if (field.matches(".widget-readout")) set(field, { role: "textbox", "aria-label": `${name}, as a number` });
    else if (name && !field.labels?.[0]?.textContent.trim()) set(field, { "aria-label": name });
  }
  // In the demo, an answer takes its question's place.
  for (const words of scope.querySelectorAll(".curvelab-question")) set(words, { "aria-live": "polite" });
}

function render({ model, el }) {
  const root = add(el, "div", "curvelab-figure mathjax_ignore tex2jax_ignore");
  const stage = add(root, "div", "curvelab-stage");
  const background = add(stage, "img");
  const overlay = add(stage, "svg");
  const layer = add(overlay, "g");
  const handles = add(stage, "div", "curvelab-handles");
  const problem = add(root, "div", "curvelab-problem");
  const readout = add(root, "div", "curvelab-readout");
  set(root, { "data-frame": 0, role: "figure", "aria-label": model.get("description") });
  set(background, { draggable: false });
  set(overlay, { "aria-hidden": true });
  set(problem, { role: "alert" });

  // One message is in flight at a time. Newer moves replace those that wait behind it.
  const pending = new Map();
  let inFlight = null;
  let drag; // of the whole picture: its id, where it began, and how far it has gone across and up
  let room; // the width to lay the figure out for, or 0 if it has room as it was made
  function send() {
    if (inFlight || !(pending.size || drag || room !== undefined)) return;
    inFlight = { id: String(Math.random()), moves: new Map(pending) };
    model.send({ id: inFlight.id, moves: [...pending.values()], drag, room });
    pending.clear();
    drag = room = undefined;
  }

  // Show a handle at a point in the data's units, or at the edge if the point is beyond it.
  function position(node, point) {
    const { box, limits, name, points, step } = node.group;
    const axis = step[1] ? 1 : 0; // a slider has one value: y, unless that is locked
    const fractions = point.map((v, k) => (v - limits[k][0]) / (limits[k][1] - limits[k][0]));
    const [left, bottom] = fractions.map((p, k) => 100 * (box[k] + box[k + 2] * Math.min(1, Math.max(0, p))));
    node.point = point;
    set(node, {
      style: `left:${left}%;bottom:${bottom}%;color:${node.group.color}`,
      "aria-label": points.length > 1 ? `${name} ${node.index + 1}` : name,
      "aria-valuemin": Math.min(...limits[axis], point[axis]),
      "aria-valuemax": Math.max(...limits[axis], point[axis]),
      "aria-valuenow": point[axis],
      "aria-valuetext": point.map((v) => +v.toPrecision(4)).join(", "),
    });
  }

  // Snap the target to the handle's steps within the axes, and tell Python. A step of 0 locks.
  function move(node, target) {
    const { step, limits } = node.group;
    const point = target.map((v, k) => {
      if (!step[k]) return node.point[k];
      const [low, high] = [Math.min(...limits[k]) / step[k], Math.max(...limits[k]) / step[k]];
      const steps = Math.max(Math.ceil(low), Math.min(Math.floor(high), Math.round(v / step[k])));
      return +(steps * step[k]).toPrecision(12);
    });
    if (point.every((v, k) => v === node.point[k])) return;
    position(node, point);
    pending.set(node, [node.groupIndex, node.index, ...point]);
    send();
  }

  // Where the pointer is, in fractions of the figure from its lower left corner.
  function fractionAt(event) {
    const area = stage.getBoundingClientRect();
    return [(event.clientX - area.left) / area.width, (area.bottom - event.clientY) / area.height];
  }

  function makeHandle(parent) {
    const node = add(parent, "div");
    set(node, { tabindex: 0, role: "slider", "aria-roledescription": "point, moved by the arrow keys" });
    node.onpointerdown = (event) => {
      // Handles may overlap, above all on a phone. The nearest is the one that was meant.
      const distance = (handle) => {
        const { x, y, width, height } = handle.getBoundingClientRect();
        return Math.hypot(x + width / 2 - event.clientX, y + height / 2 - event.clientY);
      };
      const nearest = [...parent.children].reduce((best, other) => (distance(other) < distance(best) ? other : best), node);
      nearest.setPointerCapture(event.pointerId);
      nearest.focus({ preventScroll: true });
    };
    node.onmousedown = (event) => {
      event.preventDefault();
      event.stopPropagation();
    };
    node.onpointermove = (event) => {
      if (!node.hasPointerCapture(event.pointerId)) return;
      const { box, limits } = node.group;
      move(node, fractionAt(event).map((f, k) =>
        limits[k][0] + ((f - box[k]) / box[k + 2]) * (limits[k][1] - limits[k][0])));
    };
    node.onkeydown = (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      const stride = event.shiftKey ? 10 : 1;
      move(node, node.point.map((v, k) => v + stride * ARROWS[event.key][k] * node.group.step[k]));
    };
    return node;
  }

  stage.onclick = (event) => {
    if (stage.classList.contains("curvelab-clickable")) model.send({ click: fractionAt(event) });
  };

  stage.onpointerdown = (down) => {
    if (!stage.classList.contains("curvelab-draggable") || down.target.closest(".curvelab-handle")) return;
    const id = String(Math.random());
    const from = fractionAt(down);
    down.preventDefault();
    stage.setPointerCapture(down.pointerId);
    stage.onpointermove = (event) => {
      if (!stage.hasPointerCapture(event.pointerId)) return;
      drag = [id, from, ...fractionAt(event).map((f, k) => f - from[k])];
      send();
    };
  };

  // Bring the page up to date with a frame, changing only what differs.
  function paint(frame) {
    const [width, height] = frame.size;
    set(root, { style: `--aspect:${width / height}` });
    root.classList.toggle("curvelab-narrow", frame.room > 0);
    set(overlay, { viewBox: `0 0 ${width} ${height}` });
    set(layer, { transform: `matrix(1 0 0 -1 0 ${height})` });
    stage.classList.toggle("curvelab-clickable", frame.clickable);
    stage.classList.toggle("curvelab-draggable", frame.draggable);
    // A nested <svg> clips to its box, with no id that another figure could share.
    patch(layer, frame.shapes, () => add(add(layer, "svg"), "path").parentNode, (node, [box, d, style]) => {
      set(node, { x: box[0], y: box[1], width: box[2], height: box[3], viewBox: box.join(" ") });
      set(node.firstChild, { d, style, transform: "scale(0.1)" }); // it counts in tenths
    });
    const points = frame.handles.flatMap((group, groupIndex) =>
      group.points.map((_, index) => ({ group, groupIndex, index })));
    patch(handles, points, makeHandle, (node, point) => {
      Object.assign(node, point);
      set(node, { class: `curvelab-handle${point.group.square ? " curvelab-square" : ""}` });
      // A handle with a move still on its way is ahead of this frame, so it stays where it is.
      if (!pending.has(node) && !inFlight?.moves.has(node)) position(node, point.group.points[point.index]);
    });
    set(background, { alt: `${model.get("description")} ${frame.spoken}`.trim() });
    setText(problem, frame.problem);
    patch(readout, frame.readout, () => add(readout, "div"), setBlock);
    // What it says as it opens is no news, so only later changes are announced.
    if (!readout.ariaLive) setTimeout(() => (readout.ariaLive = "polite"));
    root.dataset.frame = Number(root.dataset.frame) + 1;
  }

  // A new background is decoded out of sight, then shown together with its frame.
  let shownBackground = null;
  let latest = null;
  async function show() {
    if (!model.get("frame")) return;
    const frame = (latest = JSON.parse(model.get("frame")));
    if (frame.reply_to === inFlight?.id) inFlight = null;
    send();
    const svg = model.get("background");
    if (svg !== shownBackground) {
      const ready = new Image();
      ready.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
      await ready.decode();
      if (frame !== latest) return;
      background.src = ready.src;
      shownBackground = svg;
    }
    paint(frame);
  }

  // Keep plain keys inside the explorer, or the notebook takes them as commands to move and add
  // cells.
  function keepKeys(explorer) {
    explorer.onkeydown = (event) => {
      const forNotebook = event.ctrlKey || event.metaKey || (event.key === "Enter" && event.shiftKey);
      if (!forNotebook) event.stopPropagation();
      if (event.key === "Escape") explorer.closest(".jp-Cell")?.focus();
    };
  }

  // Tell Python of a new width. A new height, which may be its answer, is passed over.
  let lastRoom;
  function reportRoom() {
    const width = el.clientWidth || problem.clientWidth; // on a phone, `el` has no box of its own
    const wanted = width < NARROW ? width : 0;
    if (!width || wanted === (lastRoom ?? latest?.room ?? 0)) return;
    room = lastRoom = wanted;
    send();
  }

  // The first change of size is the figure's arrival on the page. Controls may come at any time.
  const namer = new MutationObserver(() => nameControls(scope));
  let scope;
  const sizer = new ResizeObserver(() => {
    const explorer = root.closest(".curvelab-explorer");
    if (!explorer) return;
    scope = root.closest(".curvelab-demo") ?? explorer;
    namer.observe(scope, { childList: true, subtree: true });
    nameControls(scope);
    keepKeys(explorer);
    reportRoom();
  });
  sizer.observe(el);
  sizer.observe(problem);

  model.on("change:frame", show);
  show();
  return () => [sizer, namer].forEach((observer) => observer.disconnect());
}

export default { render };
