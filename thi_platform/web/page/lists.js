// Every list that store/listings.py declares. Its search, filters and order live in the address.

const PAGE_ROWS = 50;
const PRINTED_ROWS = 5000;
const NONE = "none";
const TYPING_MS = 200;

const unsigned = (key) => key.replace(/^-/, "");
const soughtIn = (query) => (query.get("q") ?? "").trim();
// A filter's default gives way to a search, which looks everywhere.
const choiceIn = (filter, query) => query.get(filter.name) ?? (soughtIn(query) ? "" : filter.default);
const chosenIn = (list, query) => list.filters.map((filter) => [filter, choiceIn(filter, query)]).filter(([, choice]) => choice);
const choiceText = (filter, choice) => (choice === NONE ? "(none)" : filter.choices.length ? words(choice) : choice);

const CELLS = {
  unit: unitLink,
  prose: clamped,
  word: tag,
  words: (names) => names.map((name) => tag(data.measurements[name]?.title ?? name, name)),
  grade: gradeText,
  integer: grouped,
  number: (value) => value.toFixed(2),
  money: (value) => grouped(Math.round(value)),
  percent,
};
const gradeChange = (row) =>
  [row.cause !== "first result" && row.previous_grade !== row.grade && [badge(row.previous_grade), " → "], gradeText(row.grade)];

// By list: `about` and `empty` are its words, `cells` draw columns in their own way, `controls(row)` are an
// engineer's buttons, `above(query)` goes before it, and `below(rows)` after it for an engineer.
const LOOKS = {
  units: {
    about: "Every transformer, the worst first. A search looks among those out of service too.",
    cells: {
      unit_id: (unit) => [unitLink(unit.unit_id), small(unit.serial_number), !unit.in_service && tag("out of service", "")],
      grade: (unit) => [gradeText(unit.grade), small(listed(unit.overridden && "set by an engineer", unit.evidence === "stale" && "on old evidence"))],
    },
  },
  changes: {
    about: `Grades that changed in the last ${data.changeDays} days, poor units that are new, and poor units that got worse.`,
    empty: "No change matches.", cells: { grade: gradeChange, unit_id: (row) => [unitLink(row.unit_id), !row.in_service && small("out of service")] },
  },
  gaps: {
    about: "Units in service whose evidence is not complete, and the test to do next.", above: () => later(coverageCard()),
    cells: Object.fromEntries(data.panels.map((panel) => [`${panel}_on`, (unit) => unit[`${panel}_on`] ?? faint("never")])),
  },
  decisions: {
    about: "What engineers have recorded. A decision is made on its unit's page.", empty: "No decision matches.",
    cells: { kind: (row) => decisionText(row) }, controls: (row) => revokeButton(row),
  },
  issues: { about: "Each file, row and value that could not be used, and why." },
};

function columnsOf(list) {
  const look = LOOKS[list.name] ?? {};
  const columns = list.columns.filter((column) => column.on_page).map((column) => ({
    ...column, class: column.kind === "grade" ? "graded" : column.kind,
    cell: look.cells?.[column.name] ?? ((row) =>
      (row[column.name] != null || column.kind === "grade") && (CELLS[column.kind] ?? String)(row[column.name])),
  }));
  return look.controls && mayAct ? [...columns, controls(look.controls)] : columns;
}

function filtersInWords(list, query) {
  const sought = soughtIn(query);
  return listed(sought && `Search: ${sought}`, ...chosenIn(list, query).map(([filter, choice]) => `${filter.title}: ${choiceText(filter, choice)}`));
}

// Figures sort with the highest first, and the rest from A to Z.
const firstSort = (column) => (["text", "unit", "prose", "word", "date"].includes(column.kind) && !column.sorted_by ? "" : "-") + column.name;

async function results(list, query, set) {
  const page = Math.max(parseInt(query.get("page")) || 0, 0);
  const rows = await source.page(list, query, page * PAGE_ROWS, PAGE_ROWS + 1);
  if (!rows.length && page) return results(list, new URLSearchParams([...query].filter(([name]) => name !== "page")), set);
  if (!rows.length) return html("p", { class: "card faint" }, LOOKS[list.name]?.empty ?? "Nothing matches.");
  const sort = query.get("sort") ?? "";
  const sortable = (column) => {
    const isSorted = column.name === unsigned(sort);
    const next = !isSorted ? firstSort(column) : sort.startsWith("-") ? column.name : `-${column.name}`;
    const head = html("th", { scope: "col", class: column.class, "aria-sort": isSorted && (sort.startsWith("-") ? "descending" : "ascending") },
      button(column.title, () => set({ sort: next })));
    return column.name ? { ...column, head, stays: isSorted } : column;
  };
  const shown = rows.slice(0, PAGE_ROWS);
  const [last, hasMore] = [page * PAGE_ROWS + shown.length, rows.length > PAGE_ROWS];
  const total = (hasMore ? source.count(list, query) : Promise.resolve(last)).then((count) => ` of ${grouped(count)}`);
  return [
    table(columnsOf(list).map(sortable), shown),
    mayAct && LOOKS[list.name]?.below?.(shown),
    html("div", { class: "pager" },
      faint([`${grouped(page * PAGE_ROWS + 1)}–${grouped(last)}`, later(total, html("span"))]),
      button("Previous", () => set({ page: page - 1 }), { disabled: !page }),
      button("Next", () => set({ page: page + 1 }), { disabled: !hasMore })),
  ];
}

function filterBar(list, query, set) {
  const found = source.choices(list).catch(() => ({}));
  const selects = list.filters.map((filter) => {
    const select = html("select", { "aria-label": filter.title, onchange: () => set({ [filter.name]: select.value }) });
    let choices = filter.choices;
    select.draw = () => {
      const chosen = choiceIn(filter, query);
      const option = (choice) => html("option", { value: choice }, choice ? `${filter.title}: ${choiceText(filter, choice)}` : `${filter.title}: any`);
      put(select, [...new Set(["", ...choices, chosen])].map(option)).value = chosen;
      select.className = chosen ? "chosen" : "";
    };
    if (!choices.length) {
      found.then((values) => {
        choices = (values[filter.name] ?? []).sort((a, b) => (b === NONE) - (a === NONE) || collator.compare(a, b));
        select.draw();
      });
    }
    return select;
  });
  let typing;
  const search = html("input", {
    type: "search", "aria-label": "Search", placeholder: "Search this list", value: query.get("q"),
    oninput: () => { clearTimeout(typing); typing = setTimeout(() => search.isConnected && set({ q: search.value }), TYPING_MS); },
  });
  // A phone has no headings to sort by.
  const order = html("select", { class: "order", "aria-label": "Order", onchange: () => set({ sort: order.value }) },
    html("option", { value: "" }, "Order: usual"),
    columnsOf(list).filter((column) => column.name).map((column) =>
      html("option", { value: firstSort(column), selected: firstSort(column) === query.get("sort") }, `Order: ${column.title}`)));
  return { element: html("div", { class: "filters" }, search, selects, order), draw: () => selects.forEach((select) => select.draw()) };
}

async function listPage(list, query) {
  const look = LOOKS[list.name] ?? {};
  const [output, onPaper] = [html("div", { id: "list" }), html("p", { class: "on-paper" })];
  const download = data.live && html("a", { class: "button", download: true }, "Download");
  const bar = filterBar(list, query, set);
  let newest;

  async function draw() {
    bar.draw();
    onPaper.textContent = filtersInWords(list, query);
    if (download) download.href = source.workbook(list, query);
    const mine = (newest = results(list, query, set));
    const content = await mine.catch((error) => notice(error.message));
    if (mine === newest) keepingFocus(() => put(output, content));
  }
  async function set(choices) {
    for (const [key, value] of Object.entries({ page: 0, ...choices })) {
      if (value || list.filters.some((filter) => filter.name === key && filter.default)) query.set(key, value);
      else query.delete(key);
    }
    moveTo(address(list.name, query));
    await draw();
    if (choices.page != null) bar.element.scrollIntoView();
  }
  // Paper has no Next button.
  output.printWhole = () => {
    const rows = source.everything(list, query);
    const cut = rows.length > PRINTED_ROWS ? `Only the first ${grouped(PRINTED_ROWS)} rows are printed.` : counted(rows.length, "row");
    const before = [...output.childNodes];
    put(output, table(columnsOf(list), rows.slice(0, PRINTED_ROWS)), html("p", { class: "faint" }, cut));
    return () => put(output, before);
  };
  await draw();
  return [heading(list.title, look.about, download, printButton()), look.above?.(query), bar.element, onPaper, output];
}

for (const list of Object.values(data.lists)) {
  PAGES[list.name] = { title: list.title, detail: (query) => filtersInWords(list, query), render: (query) => listPage(list, query) };
}
