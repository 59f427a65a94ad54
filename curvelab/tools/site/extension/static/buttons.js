// The top bar: the map, the learner's files, and what can be done with the open notebook.
import { ORIGINAL, ROOT, lessonOf } from "./latest.js";
import { leaveFor } from "./layout.js";

const STAMP = "curvelab_edition"; // as in course/lessons.py
export const CANNOT_SAVE = "This browser keeps no work here. Download what you need before you leave, or open the course in its own tab.";

export function linkToMap() {
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey || window !== top) return;
    event.preventDefault();
    leaveFor("");
  }
  return Object.assign(document.createElement("a"), { textContent: "Course map", href: ROOT, onclick, target: window === top ? "" : "_blank" });
}

// The site's current edition of the lesson that a document is a copy of.
async function fetchPublished({ path, model }) {
  const lesson = lessonOf(path, model.getMetadata(ORIGINAL));
  const response = await fetch(new URL(`files/${lesson.split("/").map(encodeURIComponent).join("/")}`, ROOT));
  if (!response.ok) throw new Error(`The course has no lesson called ${lesson}.`);
  return { stem: lesson.replace(/\.ipynb$/, ""), content: await response.json() };
}

// Beside the learner's own, under the next free name, as `curvelab update` does.
async function openFreshCopy(app, context) {
  const { contents } = app.serviceManager;
  const { stem, content } = await fetchPublished(context);
  const taken = (await contents.get(stem.replace(/\/?[^/]*$/, ""), { content: true })).content.map((file) => file.path);
  let number = 2;
  while (taken.includes(`${stem}_v${number}.ipynb`)) number++;
  const path = `${stem}_v${number}.ipynb`;
  for (const cell of content.cells) cell.id += `-v${number}`; // so that its workbench is fresh too
  await contents.save(path, { type: "notebook", format: "json", content });
  await app.commands.execute("docmanager:open", { path });
}

export function addButtons(app, notebooks, Widget) {
  const { commands, shell } = app;
  const bar = new Widget({ node: document.createElement("nav") });
  bar.id = "curvelab-buttons";
  const add = (textContent, title, onclick) => bar.node.appendChild(Object.assign(document.createElement("button"), { textContent, title, onclick }));
  const current = () => shell.currentWidget?.context;
  const notify = (message, type, options) => commands.execute("apputils:notify", { message, type, options });
  const commandId = "curvelab-site:fresh-copy";
  commands.addCommand(commandId, {
    execute: () => openFreshCopy(app, current()).catch(({ message }) => notify(message, "error", { autoClose: 8000 })),
  });

  bar.node.append(linkToMap());
  add("Files", "Show or hide your files. You can upload one there.", () => commands.execute("filebrowser:toggle-main"));
  const back = add("Back to the lesson", "", () => shell.activateById(notebooks.currentWidget.id));
  const download = add("Download", "Your work is saved in this browser only. Download it to keep it safe, or to hand it in.", () => commands.execute("docmanager:download"));
  const printer = add("Print", "Print your work, or save it as a PDF.", () => commands.execute("apputils:print"));
  const fresh = add("Fresh copy", "Open an untouched copy of this lesson. Yours stays as it is.", () => commands.execute(commandId));

  // Bring the address and the buttons up to date with the document that is in front.
  let editionNotice;
  async function refresh() {
    const context = current();
    const isNotebook = notebooks.has(shell.currentWidget);
    back.hidden = isNotebook || !notebooks.size;
    download.hidden = !context;
    printer.hidden = !isNotebook;
    fresh.hidden = true;
    if (editionNotice) commands.execute("apputils:dismiss-notification", { id: editionNotice });
    await context?.ready;
    if (!context || context !== current()) return;
    context.pathChanged.connect(refresh);
    history.replaceState(null, "", `?${new URLSearchParams({ path: context.path })}`); // for a reload
    const savedEdition = context.model.getMetadata?.(STAMP);
    const published = savedEdition && (await fetchPublished(context).catch(() => null));
    if (!published || context !== current()) return;
    fresh.hidden = false;
    if (savedEdition === published.content.metadata[STAMP]) return;
    const actions = [{ label: "Open it, and keep mine", commandId }];
    editionNotice = await notify("This lesson has a newer edition.", "info", { autoClose: false, actions });
  }

  shell.currentChanged.connect(refresh);
  refresh();
  shell.add(bar, "top", { rank: 1000 });
  if (window.curvelabCannotSave) notebooks.widgetAdded.connect(() => notify(CANNOT_SAVE, "warning", { autoClose: false }));
}
