const PAGE_ROWS = 50;
const CHANGE_DAYS = 30;
const collator = new Intl.Collator("en", { numeric: true });

const plain = (title, value, more = {}) => ({ title, cell: value, sort: value, ...more });
const prose = (title, value) => ({ title, class: "prose", cell: (row) => html("span", { class: "clamp", title: value(row) }, value(row)) });
const unitOf = (row) => row.unit ?? row;
const gradeText = (grade) => [badge(grade), " ", grade ? data.labels[grade - 1] : "not graded"];
const gotWorse = (change) => change.grade > (change.previous_grade ?? 2);
const alertTag = (alert) => tag(words(alert.kind), alert.acknowledged_by ? "" : alert.severity);

const UNIT = { title: "Unit", cell: (row) => unitLink(row.unit_id), sort: (row) => row.unit_id };
const STATION = plain("Station", (row) => unitOf(row).station);
const GRADE = {
  title: "Grade", descending: true,
  cell: (unit) => [gradeText(unit.grade), unit.overridden && faint(" (set)")],
  sort: (unit) => unit.grade && unit.grade + unit.health_index,
};
const ALERT_COLUMNS = [
  { title: "Severity", cell: (alert) => tag(alert.severity, alert.severity), sort: (alert) => alert.priority, descending: true },
  plain("Kind", (alert) => words(alert.kind)),
  plain("Due", (alert) => alert.due_on, {
    cell: (alert) => html("span", { class: daysBefore(alert.due_on) > 0 ? "danger" : null }, alert.due_on) }),
  { title: "What is wrong", class: "prose wide", cell: (alert) => [
    unbroken(alert.message), !alert.still_applies && faint(" This no longer applies, but no measurement has confirmed that.")] },
  { title: "What to do", class: "prose", cell: (alert) => alert.action },
  plain("Acknowledged", (alert) => alert.acknowledged_by),
  plain("No.", (alert) => alert.alert_id),
];
const CHANGE_COLUMNS = [
  // Within a run, units that got worse come first.
  { title: "As of", cell: (change) => change.as_of, descending: true,
    sort: (change) => change.run_id + (gotWorse(change) + change.health_index) / 3 },
  { title: "Grade", sort: (change) => change.grade - change.previous_grade, descending: true, cell: (change) => [
    change.cause !== "first result" && change.previous_grade !== change.grade && [badge(change.previous_grade), " → "],
    gradeText(change.grade)] },
  plain("Cause", (change) => change.cause),
  plain("Newest sample", (change) => change.last_sampled_on),
];

// A filter is [label for "any", the row's value].
const BY_STATION = ["Any station", (row) => unitOf(row).station];
const BY_EVIDENCE = ["Any evidence", (unit) => unit.evidence];
const allUnits = [...units.values()];

const LISTS = {
  units: {
    title: "Units", rows: allUnits, sort: GRADE, empty: "No unit matches.",
    filters: {
      grade: ["Any grade", (unit) => String(unit.grade ?? "none")],
      station: BY_STATION,
      fault: ["Any fault type", (unit) => unit.found.duval_triangle],
      evidence: BY_EVIDENCE,
      service: ["In or out of service", (unit) => (unit.in_service ? "in service" : "out of service")],
    },
    defaults: allUnits.some((unit) => unit.in_service) ? { service: "in service" } : {},
    columns: [
      UNIT, STATION, GRADE,
      plain("Index", (unit) => unit.grade && unit.health_index, { cell: (unit) => unit.grade && unit.health_index.toFixed(2), descending: true }),
      plain("P(4 or 5)", (unit) => unit.grade && unit.p_high_risk, { cell: (unit) => unit.grade && percent(unit.p_high_risk), descending: true }),
      plain("Duval", (unit) => unit.found.duval_triangle),
      prose("Why", (unit) => unit.reason),
      { title: "Alerts", class: "tags", cell: (unit) => unit.in_service ? unit.alerts.map(alertTag) : faint("out of service"),
        sort: (unit) => unit.alerts[0]?.priority, descending: true },
      plain("Sampled", (unit) => unit.last_sampled_on),
    ],
  },
  alerts: {
    title: "Open alerts", rows: alerts, sort: ALERT_COLUMNS[0], empty: "No open alert matches.",
    filters: {
      kind: ["Any kind", (alert) => alert.kind],
      severity: ["Any severity", (alert) => alert.severity],
      station: BY_STATION,
      seen: ["Acknowledged or not", (alert) => (alert.acknowledged_by ? "acknowledged" : "not acknowledged")],
    },
    columns: [UNIT, ...ALERT_COLUMNS],
  },
  changes: {
    title: "What changed", sort: CHANGE_COLUMNS[0], empty: `No change of grade in the last ${CHANGE_DAYS} days matches.`,
    rows: changes.filter((c) => c.cause !== "first result" && c.grade !== c.previous_grade && daysBefore(c.as_of) <= CHANGE_DAYS),
    filters: {
      way: ["Worse or better", (change) => (gotWorse(change) ? "worse" : "better")],
      cause: ["Any cause", (change) => change.cause],
      station: BY_STATION,
    },
    columns: [UNIT, STATION, ...CHANGE_COLUMNS, prose("Why, now", (change) => change.unit.reason)],
  },
  gaps: {
    title: "Gaps in the data", rows: allUnits.filter((unit) => unit.in_service && unit.evidence !== "complete"),
    sort: GRADE, empty: "No unit in service with a gap matches.",
    filters: { evidence: BY_EVIDENCE, test: ["Any next test", (unit) => unit.next_test], station: BY_STATION },
    columns: [
      UNIT, STATION, GRADE, plain("Evidence", (unit) => unit.evidence), plain("Test next", (unit) => unit.next_test),
      ...["gas", "oil", "furan"].map((panel) =>
        plain(`Last ${panel}`, (unit) => unit.found[`${panel}_sampled_on`] ?? "", {
          cell: (unit) => unit.found[`${panel}_sampled_on`] ?? faint("never") })),
      prose("Imputed", (unit) => rowsOfUnit(data.imputed, unit).map((row) => data.measurements[row.measurement][0]).join(", ")),
    ],
  },
};

function matching(list, query) {
  const sought = (query.get("q") ?? "").trim().toLowerCase();
  const has = (text) => text?.toLowerCase().includes(sought);
  const wanted = Object.entries(list.filters)
    .map(([name, [, value]]) => [query.get(name) ?? list.defaults?.[name], value])
    .filter(([choice]) => choice);
  return list.rows.filter((row) => {
    const unit = unitOf(row);
    const found = !sought || [unit.unit_id, unit.station, unit.maker, unit.reason].some(has);
    return found && wanted.every(([choice, value]) => value(row) === choice);
  });
}

// Rows without a value come last in either direction.
function sorted(rows, column, descending) {
  const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
  return rows
    .map((row) => [column.sort(row), row])
    .sort(([a], [b]) => (a == null || b == null ? (a == null) - (b == null) : compare(a, b) * (descending ? -1 : 1)))
    .map(([, row]) => row);
}

function results(list, query, set) {
  const column = list.columns.find((entry) => entry.sort && entry.title === query.get("sort")) ?? list.sort;
  const descending = Boolean(column.descending) !== (query.get("flip") === "1");
  const rows = sorted(matching(list, query), column, descending);
  if (!rows.length) return html("p", { class: "card faint" }, list.empty);
  const last = Math.ceil(rows.length / PAGE_ROWS) - 1;
  const page = Math.min(Math.max(parseInt(query.get("page")) || 0, 0), last);
  const shown = rows.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS);
  const heading = (entry) => {
    const flip = entry === column && query.get("flip") !== "1" ? "1" : "";
    return html("th", { scope: "col", "aria-sort": entry === column ? (descending ? "descending" : "ascending") : null },
      entry.sort ? html("button", { onclick: () => set({ sort: entry.title, flip }) }, entry.title) : entry.title);
  };
  const turn = (label, to) =>
    html("button", { onclick: () => set({ page: to }), disabled: to < 0 || to > last ? "" : null }, label);
  const range = `${grouped(page * PAGE_ROWS + 1)}–${grouped(page * PAGE_ROWS + shown.length)} of ${grouped(rows.length)}`;
  return html("div", {}, table(list.columns, shown, heading),
    html("div", { class: "pager" }, faint(range), turn("Previous", page - 1), turn("Next", page + 1)));
}

// The filters and the order live in the address, so that Back and a bookmark keep them.
function listView(name, query) {
  const list = LISTS[name];
  const output = html("div");
  function set(choices) {
    for (const [key, value] of Object.entries({ page: 0, ...choices })) query.set(key, value);
    history.replaceState(null, "", `#${name}?${query}`);
    lastList = location.hash;
    output.replaceChildren(results(list, query, set));
    if (choices.page != null) output.scrollIntoView();
  }
  const select = ([key, [any, value]]) => {
    const chosen = query.get(key) ?? list.defaults?.[key] ?? "";
    const options = [...new Set([chosen, ...list.rows.map(value)])].filter(Boolean).sort(collator.compare);
    return html("select", { "aria-label": key, onchange: (event) => set({ [key]: event.target.value }) },
      ["", ...options].map((option) =>
        html("option", { value: option, selected: option === chosen ? "" : null }, key === "kind" && option ? words(option) : option || any)));
  };
  const search = html("input", {
    type: "search", "aria-label": "Search", placeholder: "Search unit, station, maker or reason", value: query.get("q"),
    oninput: (event) => set({ q: event.target.value }),
  });
  output.append(results(list, query, set));
  return [html("div", { class: "filters" }, search, Object.entries(list.filters).map(select)), output];
}
