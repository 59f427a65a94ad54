// What a screen reader is told: verdicts as they are given, and what each picture shows.
const VERDICT = /^[✓✗○] /; // the marks in verdict.py
const KEPT = 3; // announcements, so that none is taken away before it has been read

// A live region is heard only if it was on the page before its words were.
const region = Object.assign(document.createElement("div"), { className: "curvelab-announcements", ariaLive: "polite" });
export const startAnnouncing = () => document.body.append(region);

export function announce(words) {
  region.append(Object.assign(document.createElement("p"), { textContent: words }));
  if (region.children.length > KEPT) region.firstChild.remove();
}

// Announce a cell's verdicts once it has run. Of cells that are run together, only the last speaks.
let lastAsked;
export async function announcingVerdicts(cell, running) {
  lastAsked = running;
  const reply = await running;
  if (running !== lastAsked || !reply || cell.isDisposed) return reply;
  for (const { data } of cell.model.outputs.toJSON()) {
    if (VERDICT.test(data?.["text/plain"])) announce(data["text/plain"]);
  }
  return reply;
}

// A picture's description is the "alt" in its cell's metadata, or else its output's plain text.
export function describePictures(registry, session) {
  const createRenderer = registry.createRenderer.bind(registry);
  registry.createRenderer = (type) => {
    const renderer = createRenderer(type);
    if (!type.startsWith("image/")) return renderer;
    const renderModel = renderer.renderModel.bind(renderer);
    renderer.renderModel = async (model) => {
      await renderModel(model);
      const picture = renderer.node.querySelector("img");
      const written = session.cellOf(renderer)?.model.getMetadata("alt");
      if (picture) picture.alt = written || picture.alt || (model.data["text/plain"] ?? "");
    };
    return renderer;
  };
}
