"use strict";
// Elements are built from text nodes, never from markup, so that text from a file stays text.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const words = (name) => name.replaceAll("_", " ");
const grouped = (count) => count.toLocaleString("en");
const figures = (value, count = 3) => String(Number(value.toPrecision(count)));
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
const faint = (text) => html("span", { class: "faint" }, text);
const tag = (text, kind = "") => html("span", { class: `tag ${kind}` }, text);
const unbroken = (text) => html("span", {}, text.split(/(\d{4}-\d\d-\d\d)/).map((part, n) => (n % 2 ? html("time", {}, part) : part)));
const badge = (grade) => html("span", { class: `grade g${grade ?? "none"}` }, grade ?? "–");
const card = (title, ...children) => html("section", { class: "card" }, html("h2", {}, title), children);
const unitLink = (id) => html("a", { href: `#unit?${new URLSearchParams({ id })}`, title: id }, html("b", {}, id));

// A column is { title, cell(row), sort(row), class }. `heading` may make the title a control.
function table(columns, rows, heading = (column) => html("th", { scope: "col" }, column.title)) {
  const line = (row) => html("tr", {}, columns.map((column) => html("td", { class: column.class }, column.cell(row))));
  const head = html("thead", {}, html("tr", {}, columns.map(heading)));
  return html("div", { class: "scroll" }, html("table", {}, head, html("tbody", {}, rows.map(line))));
}

function facts(entries) {
  const known = Object.entries(entries).filter(([, value]) => value != null && value !== false && value !== "");
  return html("dl", {}, known.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
}
