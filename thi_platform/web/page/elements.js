// Elements are built from text nodes, never from markup, so that text from a file stays text.

// A page is { title, render(query) }. main.js has the order of the menu.
const PAGES = {};
const DAY = 86400000;
const UNBROKEN_ID = 14;
const MAIN_TANK = "main tank";
const collator = new Intl.Collator("en", { numeric: true });
const mayAct = Boolean(data.live?.mayAct);
// The fleet's totals and the date of its grades, which main.js keeps fresh.
let summary;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false && child !== ""));
  return node;
}

function put(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const byId = (id) => document.getElementById(id);

const words = (name) => name.replaceAll("_", " ");
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const listed = (...parts) => parts.filter(Boolean).join(" · ");
const grouped = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const figures = (value, count = 3) => String(Number(value.toPrecision(count)));
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
const sum = (rows, value) => rows.reduce((total, row) => total + value(row), 0);
const address = (page, query = {}) => `#${page}?${new URLSearchParams(query)}`.replace(/\?$/, "");

const faint = (text) => html("span", { class: "faint" }, text);
const small = (...text) => text.some(Boolean) && html("span", { class: "small" }, text);
const tag = (text, kind = text) => html("span", { class: `tag ${kind}` }, words(text));
const badge = (grade) => html("span", { class: `grade g${grade ?? "none"}` }, grade ?? "–");
const gradeName = (grade) => (grade ? data.labels[grade - 1] : "not graded");
const gradeText = (grade) => [badge(grade), " ", gradeName(grade)];
const dueDate = (day) => day && html("time", { class: day < summary.as_of ? "danger" : null }, day);
const link = (text, page, query) => html("a", { href: address(page, query) }, text);
const unitLink = (id) => id && link(html("b", { class: id.length <= UNBROKEN_ID && "unbroken" }, id), "unit", { id });
// Three lines of a long text, and the rest at a click.
const clamped = (text, title = text) => html("span", { class: "clamp", title, onclick: (event) => event.currentTarget.classList.remove("clamp") }, text);
const button = (text, onclick, more = {}) => html("button", { type: "button", onclick, ...more }, text);
const buttons = (...children) => html("div", { class: "buttons" }, children);
const notice = (...children) => html("p", { class: "notice" }, children);
const card = (title, ...children) => html("section", { class: "card" }, html("h2", {}, title), children);
const cards = (...children) => html("div", { class: "cards" }, children);
const printButton = () => button("Print", () => print());
const heading = (title, under, ...controls) =>
  html("div", { class: "heading" }, html("div", {}, html("h1", { tabindex: -1 }, title), html("p", {}, under)), buttons(controls));
const track = (...parts) =>
  html("span", { class: "track" }, parts.map(([kind, share]) => html("i", { class: kind, style: `width: ${100 * share}%` })));

// A column is { title, cell(row), class }, and may have a `head` in place of its plain title.
// One that is empty in every row is left out, unless it `stays`.
function table(columns, rows, { kind = "stacked", rowClass = () => null } = {}) {
  const draw = (column) => rows.map((row) => html("td", { class: column.class ?? "", "data-title": column.title }, column.cell(row)));
  const shown = columns.filter(Boolean).map((column) => ({ ...column, cells: draw(column) }))
    .filter((column) => column.stays || column.cells.some((cell) => cell.hasChildNodes()));
  const head = (column) => column.head ?? html("th", { scope: "col", class: column.class }, column.title);
  const line = (row, place) => html("tr", { class: rowClass(row) }, shown.map((column) => column.cells[place]));
  return html("div", { class: "scroll" },
    html("table", { class: kind }, html("thead", {}, html("tr", {}, shown.map(head))), html("tbody", {}, rows.map(line))));
}

const plain = (title, cell, kind) => ({ title, cell, class: kind });
const controls = (cell) => mayAct && { title: "", class: "controls", cell: (row) => buttons(cell(row)) };

function facts(entries) {
  const known = Object.entries(entries).filter(([, value]) => value != null && value !== false && value !== "");
  return html("dl", {}, known.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
}

// A place for what is slow to count on a large fleet, so that the rest of the page need not wait.
const awaited = new Set();
function later(promise, holder = html("div")) {
  const filled = promise.then((content) => put(holder, content), (error) => put(holder, faint(error.message)));
  awaited.add(filled);
  filled.finally(() => awaited.delete(filled));
  return holder;
}

// A table arrives as one list a column, and becomes rows only when they are wanted.
function rowsOf(columns, positions = (columns.unit_id ?? []).keys()) {
  const names = Object.keys(columns);
  return Array.from(positions, (position) => Object.fromEntries(names.map((name) => [name, columns[name]?.[position] ?? null])));
}

function dossierOf({ tables, lineSets, lineSetOf }, id) {
  const ofUnit = (columns) => rowsOf(columns, [...(columns.unit_id ?? []).keys()].filter((place) => columns.unit_id[place] === id));
  const limits = lineSets[lineSetOf.find(([unit]) => unit === id)?.[1]];
  return { ...Object.fromEntries(Object.entries(tables).map(([name, columns]) => [name, ofUnit(columns)])), ...limits };
}
