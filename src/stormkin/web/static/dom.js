// Building elements. Children are always added as nodes or text, never parsed as HTML.

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

export const el = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const card = (title, ...children) => el("section", { class: "card" }, title && el("h2", {}, title), children);

export const field = (text, name, attributes = {}) => el("label", {}, text, el("input", { name, ...attributes }));

export const swatch = (text, colour) => el("span", {}, el("i", { style: { background: colour } }), text);

export const table = (columns, rows) =>
  el("table", {},
    el("tr", {}, columns.map((name) => el("th", {}, name))),
    rows.map((row) => el("tr", {}, row.map((cell) => el("td", {}, cell)))));

export const utc = (time) => new Date(time).toISOString().slice(0, 16).replace("T", " ");

export const local = (time, timeZone) =>
  new Date(time).toLocaleTimeString("en-GB", { timeZone, hour: "2-digit", minute: "2-digit" });

export const later = (time, minutes) => new Date(new Date(time).getTime() + 60000 * minutes).toISOString();

export const percent = (share) => (share == null ? "?" : `${Math.round(100 * share)}%`);
