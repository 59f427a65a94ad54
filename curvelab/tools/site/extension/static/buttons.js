// The top bar: download a notebook, get a fresh copy of it, or go back to the map.
import { allSaved } from "./saving.js";

const ROOT = new URL("../../../", import.meta.url);
const STAMP = "curvelab_edition"; // as in course/lessons.py

export function linkToMap() {
  async function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    await allSaved();
    location.assign(ROOT);
  }
  return Object.assign(document.createElement("a"), { textContent: "Course map", href: ROOT, onclick });
}

async function sitesCopy(name) {
  const lesson = name.replace(/_v\d+\.ipynb$/, ".ipynb");
  const response = await fetch(new URL(`files/${encodeURIComponent(lesson)}`, ROOT));
  if (!response.ok) throw new Error(`The course has no lesson called ${lesson}.`);
  return { stem: lesson.replace(/\.ipynb$/, ""), content: await response.json() };
}

// Beside the learner's own, under the next free name, as `curvelab update` does.
async function openFreshCopy(app, name) {
  const { contents } = app.serviceManager;
  const { stem, content } = await sitesCopy(name);
  const taken = (await contents.get("")).content.map((file) => file.name);
  let number = 2;
  while (taken.includes(`${stem}_v${number}.ipynb`)) number++;
  const path = `${stem}_v${number}.ipynb`;
  for (const cell of content.cells) cell.id += `-v${number}`; // so that its workbench is fresh too
  await contents.save(path, { type: "notebook", format: "json", content });
  await app.commands.execute("docmanager:open", { path });
}

export function addButtons(app, Widget) {
  const bar = new Widget({ node: document.createElement("nav") });
  bar.id = "curvelab-buttons";
  const add = (tag, properties) => bar.node.appendChild(Object.assign(document.createElement(tag), properties));
  const current = () => app.shell.currentWidget?.context;
  const complain = ({ message }) => app.commands.execute("apputils:notify", { message, type: "error", options: { autoClose: 8000 } });

  const news = add("span", { role: "status" });
  const fresh = add("button", {
    textContent: "Fresh copy",
    title: "Open an untouched copy of this lesson. Yours stays as it is.",
    onclick: () => openFreshCopy(app, current().contentsModel.name).catch(complain),
  });
  const download = add("button", {
    textContent: "Download",
    title: "Your work is saved in this browser only. Download it to keep it safe, or to hand it in.",
    onclick: () => app.commands.execute("docmanager:download"),
  });
  bar.node.append(linkToMap());

  async function refresh() {
    const context = current();
    [news.textContent, fresh.disabled, download.disabled] = ["", true, !context];
    await context?.ready;
    if (!context || context !== current()) return;
    history.replaceState(null, "", `?${new URLSearchParams({ path: context.path })}`); // for a reload
    const mine = context.model.getMetadata?.(STAMP);
    const newest = mine && (await sitesCopy(context.contentsModel.name).catch(() => null));
    if (!newest || context !== current()) return;
    fresh.disabled = false;
    if (mine !== newest.content.metadata[STAMP]) news.textContent = "This lesson has a newer edition:";
  }

  app.shell.currentChanged.connect(refresh);
  [fresh.disabled, download.disabled] = [true, true];
  app.shell.add(bar, "top", { rank: 1000 });
}
