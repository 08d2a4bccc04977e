// Numbers as the page and stroke files write them, and the page's elements. Whatever comes from a
// file goes in as textContent, and so stays text.

/** @param {string} id */
export function element(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}`);
  return found;
}

/** @type {(id: string) => HTMLInputElement} */
export const input = (id) => /** @type {HTMLInputElement} */ (element(id));

/**
 * It leaves the same text alone, so that a selection stays and a screen reader is not told again.
 * @type {(id: string, text: string) => void}
 */
export function write(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
export function make(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** @param {string?} colour A zone has none. */
export function swatch(colour) {
  const made = make("span", colour ? "swatch" : "swatch zone");
  made.style.background = colour ?? "";
  return made;
}

/** @param {number} least @returns The first of 1, 2 or 5 times a power of ten that is as large. */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((step) => step * power >= least) ?? 10);
}

/** @type {(value: number, decimals: number) => string} With no zeros at the end. */
export const numberText = (value, decimals) => String(Number(value.toFixed(decimals)));

/** @param {number} metres */
export function lengthText(metres) {
  return metres >= 1000 ? `${numberText(metres / 1000, 1)} km` : `${numberText(metres, 3)} m`;
}

/** @type {(height: number, real: boolean) => string} */
export function heightText(height, real) {
  return real ? `${numberText(height, 1)} m` : `${numberText(100 * height, 1)}%`;
}

/**
 * As a stroke file takes it, to half a cell or better.
 * @type {(place: number[], cell: number) => string}
 */
export function pointText([x, y], cell) {
  const decimals = Math.min(Math.max(Math.ceil(-Math.log10(cell)), 0), 3);
  return `${numberText(x, decimals)}m,${numberText(y, decimals)}m`;
}
