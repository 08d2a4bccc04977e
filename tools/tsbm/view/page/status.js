// Says what the server is doing, and what is wrong.

import { element, lengthText, make, write } from "./text.js";

/** @import { Land } from "./land.js" */
/** @import { State } from "./link.js" */

/** @type {(title: string, text: string) => void} In place of the terrain. */
export function showUnable(title, text) {
  document.body.dataset.state = "unable";
  write("curtain-title", title);
  write("curtain-text", text);
}

/** @type {(state: State, land: Land) => string[]} The body's `data-state`, and words for it. */
function summary({ busy, error }, land) {
  const { world } = land;
  const where = busy?.line ? ` line ${busy.line}` : "";
  if (error && !busy)
    return ["error", world ? "Showing the last good terrain" : "Waiting for a save"];
  if (!world) return ["loading", busy?.task === "sculpt" ? `Sculpting${where}` : "Loading"];
  if (world.level !== world.whole) return ["draft", `Draft · sculpting${where}`];
  if (busy && busy.task !== "refine") return ["busy", `Sculpting${where}`];
  if (busy || !land.complete) return ["busy", "Refining"];
  const [finest] = land.shown;
  const exact = world.whole === 0 ? "Exact" : "Exact nearby";
  const cells = `${lengthText(finest.cell)} cells`;
  return [
    "ready",
    finest.tiles.level === 0 ? `${exact} · ${cells}` : `${cells} · zoom in for more`,
  ];
}

/** @type {(state: State, land: Land) => string[]} */
function notesOf(state, land) {
  const notes = (state.notes ?? []).map(({ line, message }) =>
    line ? `Line ${line}: ${message}` : `${message[0].toUpperCase()}${message.slice(1)}.`,
  );
  if (notes.length > 3) notes.splice(3, Infinity, `And ${notes.length - 3} more such lines.`);
  if (land.world?.real && land.base.high >= Math.fround(land.world.ceiling)) {
    notes.push("The ground reaches the top of the heights line, and is cut off there.");
  }
  return notes;
}

/**
 * @param {State?} state The last that came.
 * @param {boolean} lost
 * @param {Land} land
 */
export function showStatus(state, lost, land) {
  if (document.body.dataset.state === "unable") return;
  const [name, words] = lost || !state ? ["lost", "Not connected"] : summary(state, land);
  document.body.dataset.state = name;
  write("status", words);
  element("lost").hidden = !lost;
  element("progress").style.width = `${lost ? 0 : 100 * (state?.busy?.share ?? 0)}%`;
  if (!state) return;

  const { error, file } = state;
  const fileName = file.slice(file.lastIndexOf("/") + 1);
  document.title = `${error ? "⚠ " : ""}${fileName} · tsbm view`;
  write("file", fileName);
  element("file").title = file;
  write("curtain-title", error ? "Nothing to show yet" : `Loading ${fileName}`);
  write("curtain-text", error ? "The terrain will appear when the file is mended." : words);

  element("error").hidden = !error;
  if (error) {
    const place = error.file.slice(error.file.lastIndexOf("/") + 1);
    write("error-place", error.line ? `${place}, line ${error.line}` : place);
    write("error-message", error.message);
    write("error-text", error.text);
  }
  const notes = notesOf(state, land);
  element("notes").hidden = notes.length === 0;
  if (element("notes").textContent !== notes.join("")) {
    element("notes").replaceChildren(...notes.map((note) => make("li", "", note)));
  }
}
