// The opening page: what needs attention, and the state of the fleet.

const FIRST_UNITS = 5;
// Enough that a unit's lesser alerts join its first.
const ALERTS_READ = 200;
const FIRST_TASKS = 5;
const FIRST_CHANGES = 6;
const EVIDENCE = {
  complete: "every model input measured", partial: "some inputs imputed", stale: "no recent gas result", insufficient: "never a gas result",
};

const inService = (wanted = () => true) => sum(summary.groups.filter((group) => group.in_service && wanted(group)), (group) => group.units);
const firstOf = (name, query, size) => source.page(data.lists[name], new URLSearchParams(query), 0, size);
const tally = (kind, to, ...children) => html("a", { class: `tally ${kind}`, href: to }, children);

function tile(title, count, under, to, isBad = false) {
  const figure = Promise.resolve(count).then((value) => html("span", { class: isBad && value > 0 && "danger" }, grouped(value)));
  return html("a", { class: "card tile", href: to }, faint(title), later(figure, html("b", {}, "…")), small(under));
}

function gradesCard() {
  const grades = [5, 4, 3, 2, 1, null].map((grade) => [grade, inService((group) => group.grade === grade)]).filter(([grade, count]) => grade || count);
  const most = Math.max(...grades.map(([, count]) => count), 1);
  return card("Units in service, by grade", grades.map(([grade, count]) =>
    tally("", address("units", { grade: grade ?? NONE }),
      html("span", {}, gradeText(grade)), track([`g${grade ?? NONE}`, count / most]), html("b", {}, grouped(count)))));
}

function alertsByKind(counts) {
  return data.alertKinds.map((kind) => tally("plain", address("alerts", { kind }),
    html("span", {}, capital(words(kind))), html("b", {}, grouped(counts.find((row) => row.kind === kind)?.alerts ?? 0))));
}

function evidenceCard() {
  return card("Evidence for units in service", Object.entries(EVIDENCE).map(([evidence, meaning]) =>
    tally("plain", address("units", { evidence }),
      html("span", {}, capital(evidence), " ", faint(meaning)), html("b", {}, grouped(inService((group) => group.evidence === evidence))))));
}

async function nextTasks() {
  const tasks = await firstOf("work", {}, FIRST_TASKS);
  const columns = columnsOf(data.lists.work).filter((column) => column.name !== "why");
  return tasks.length ? table(columns, tasks) : faint("There are no tasks.");
}

async function recentChanges() {
  const rows = await firstOf("changes", {}, FIRST_CHANGES);
  if (!rows.length) return faint(`No grade has changed in the last ${data.changeDays} days.`);
  return rows.map((row) => tally("plain", address("unit", { id: row.unit_id }),
    html("span", {}, html("b", {}, row.unit_id), small(listed(row.way !== "new" && row.way, row.cause, row.is_recent ? row.as_of : "old evidence"))), html("span", {}, gradeChange(row))));
}

async function coverageCard() {
  const { panels, issues, most_issues: most } = await source.document("coverage");
  const all = summary.units;
  const bar = (panel) => {
    const { lately = 0, ever = 0 } = panels.find((row) => row.panel === panel) ?? {};
    return html("div", { class: "tally wide" }, html("span", {}, capital(panel)), track(["lately", lately / (all || 1)], ["earlier", (ever - lately) / (all || 1)]),
      html("span", {}, html("b", {}, grouped(lately)), faint(` · ${grouped(ever - lately)} earlier · ${grouped(all - ever)} never`)));
  };
  return card(`Units tested ${all ? `in the last ${summary.stale_after_days} days` : "lately"}, of all ${grouped(all)}`, data.panels.map(bar),
    issues > 0 && html("p", {}, `Loading the files raised ${issues === most ? "at least " : ""}${counted(issues, "issue")}, such as a refused row or a value set aside. `,
      data.live ? link("See each one", "issues") : "The view thi.data_issues gives the file, row and cause of each."));
}

PAGES.today = {
  title: "Today",
  async render() {
    const unseen = { seen: "not acknowledged" };
    const [counts, urgent] = [source.document("alert_counts"), source.document("urgent")];
    const alerts = await firstOf("alerts", unseen, ALERTS_READ);
    const units = [...new Set(alerts.map((alert) => alert.unit_id))].slice(0, FIRST_UNITS);
    const workbook = data.live && html("a", { class: "button", href: source.workbook(), download: true }, "Download workbook");
    return [
      heading("Today", "What needs attention, and the state of the fleet.", workbook, printButton()),
      html("div", { class: "tiles" },
        tile("Alerts to acknowledge", counts.then((rows) => sum(rows, (row) => row.alerts - row.acknowledged)), "Open, and seen by nobody yet", address("alerts", unseen)),
        tile("Critical alerts", urgent.then(({ critical }) => critical), "On live evidence", address("alerts", { severity: "critical" }), true),
        tile("Tasks that are late", urgent.then(({ late }) => late), "Samples, tests and treatments", address("work", { due: "late" })),
        tile("Bad or very bad", inService((group) => group.grade >= 4), `Of ${counted(inService(), "unit")} in service`, address("units"))),
      html("div", { class: "cards lead" },
        html("div", {},
          card(["Needs attention", link("All alerts", "alerts")],
            units.length ? units.map((id) => alertBlock(alerts.filter((alert) => alert.unit_id === id), true))
              : faint("No alert is waiting to be acknowledged.")),
          card(["Work to do next", link("Work list", "work")], later(nextTasks()))),
        html("div", {},
          gradesCard(),
          card(["What changed", link("All changes", "changes")], later(recentChanges())),
          card("Open alerts", later(counts.then(alertsByKind))),
          evidenceCard())),
    ];
  },
};
