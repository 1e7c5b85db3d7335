"use strict";
// The report's source of data: what the page itself holds. live.js has the same functions, answered by the server.

const data = JSON.parse(document.getElementById("data").textContent);

const source = {
  document: async (name) => data.snapshot.documents[name],
  page: (list, query, start, size) => unpack(list.name).then(() => selected(list, query).slice(start, start + size)),
  count: async (list, query) => matching(list, query).length,
  everything: selected,
  choices: (list) => unpack(list.name).then(() => Object.fromEntries(list.filters.map(({ name }) =>
    [name, [...new Set(allRows(list).map((row) => String(row[name] ?? NONE)))]]))),
  unit: (id) => Promise.all(Object.keys(data.snapshot.tables).map(unpack)).then(() => dossierOf({ ...data.snapshot, tables }, id)),
};

// The tables are compressed, so that the file can be mailed. Each is unpacked when it is first needed.
const [tables, unpacking] = [{}, {}];
function unpack(name) {
  const text = () => new Blob([Uint8Array.from(atob(data.snapshot.tables[name]), (letter) => letter.charCodeAt(0))])
    .stream().pipeThrough(new DecompressionStream("deflate"));
  return (unpacking[name] ??= new Response(text()).json().then((columns) => { tables[name] = columns; }));
}

const listRows = new Map();
function allRows(list) {
  if (!listRows.has(list)) listRows.set(list, rowsOf(tables[list.name]));
  return listRows.get(list);
}

function matching(list, query) {
  const sought = soughtIn(query).toLowerCase();
  const chosen = chosenIn(list, query);
  return allRows(list).filter((row) =>
    chosen.every(([{ name }, choice]) => String(row[name] ?? NONE) === choice) &&
    (!sought || list.searched.some((name) => row[name]?.toLowerCase().includes(sought))));
}

// Rows without a value come last in either direction.
function selected(list, query) {
  const sort = query.get("sort") ?? "";
  const column = list.columns.find(({ name }) => name === unsigned(sort));
  const first = column ? [sort.replace(column.name, column.sorted_by ?? column.name)] : [];
  const keys = [...first, ...list.order].map((key) => [unsigned(key), key.startsWith("-") ? -1 : 1]);
  return matching(list, query).sort((one, other) => {
    for (const [name, way] of keys) {
      const [a, b] = [one[name], other[name]];
      const order = a == null || b == null ? (a == null) - (b == null)
        : way * (typeof a === "string" || Array.isArray(a) ? collator.compare(a, b) : a - b);
      if (order) return order;
    }
    return 0;
  });
}
