// One page for a manager: the fleet's risk and its trend, the units that matter most, and what a budget buys.

const CURVE = { left: 44, right: 400, top: 10, bottom: 170 };
const STRATEGIES = { "do nothing": "nothing", "oldest first": "oldest", "worst first": "worst", plan: "chosen" };
const BANDS = [1, 2, 3, 4, 5];
const CRITICALITIES = [4, 3, 2, 1];

const compact = (amount) => amount.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
const month = (day) => new Date(day).toLocaleDateString("en", { month: "short", year: "numeric", timeZone: "UTC" });
const figureTile = (title, figure, under) => html("div", { class: "card tile" }, faint(title), html("b", {}, figure), small(under));

// lines: [{ name, kind, points: [[x, y, label]] }]. ticks: [[x, label]]. The y axis starts at 0.
function curveChart(title, lines, ticks, marked) {
  const points = lines.flatMap((line) => line.points);
  const highest = Math.max(...points.map(([, value]) => value)) || 1;
  const [first, last] = [Math.min, Math.max].map((end) => end(...points.map(([at]) => at)));
  const x = (at) => CURVE.left + (last > first ? (at - first) / (last - first) : 0.5) * (CURVE.right - CURVE.left - 20) + 6;
  const levels = valueAxis([highest], []).ticks;
  const y = (value) => CURVE.bottom - (value / levels.at(-1)) * (CURVE.bottom - CURVE.top);
  return html("figure", { class: "curves" },
    svg("svg", { viewBox: "0 0 420 192", role: "img", "aria-label": title },
      levels.map((level) => [svg("line", { x1: CURVE.left, x2: CURVE.right, y1: y(level), y2: y(level), class: "grid" }),
        svg("text", { x: CURVE.left - 4, y: y(level) + 3, "text-anchor": "end" }, compact(level))]),
      ticks.map(([at, label]) => svg("text", { x: x(at), y: CURVE.bottom + 17, "text-anchor": "middle" }, label)),
      lines.map(({ name, kind, points }) => svg("g", { class: kind },
        svg("polyline", { points: points.map(([at, value]) => `${x(at)},${y(value)}`).join(" ") }),
        points.map(([at, value, label]) => svg("circle", { cx: x(at), cy: y(value), r: at === marked ? 5 : 2 },
          svg("title", {}, `${listed(name, label)}: ${grouped(Math.round(value))}`)))))),
    lines.length > 1 && html("p", { class: "key" }, lines.map(({ name, kind }) => html("span", { class: kind }, html("i"), capital(name)))));
}

function trendCard(trend, currency) {
  const title = ["Money at risk so far", faint(`${currency} a year`)];
  if (trend.length < 2) return card(title, faint(["The trend starts with the grades of ", html("time", {}, trend[0].as_of), ", and grows with each night."]));
  const ends = [trend[0], trend.at(-1)];
  const points = trend.map((day) => [Date.parse(day.as_of), day.risk_per_year, day.as_of]);
  return card(title, curveChart("Money at risk so far", [{ kind: "chosen", points }], ends.map(({ as_of: day }) => [Date.parse(day), month(day)])),
    small(`Units graded bad or very bad: ${ends.map((day) => `${grouped(day.bad_units)} of ${grouped(day.units)} in ${month(day.as_of)}`).join(", and ")}.`));
}

function matrixCard(matrix, currency) {
  const bands = matrix.some((cell) => !cell.band) ? [...BANDS, 0] : BANDS;
  const cell = (band, criticality) => {
    const found = matrix.find((each) => each.band === band && each.criticality === criticality);
    const colour = band ? `g${Math.min(Math.max(band + criticality - 2, 1), 5)}` : "gnone";
    const shade = `background: color-mix(in srgb, var(--${colour}) ${found ? 45 : 12}%, white)`;
    return html("td", { style: shade }, found && [html("b", {}, grouped(found.units)), small(compact(found.risk_per_year))]);
  };
  return card(["Risk matrix", faint(`Units, and ${currency} a year`)],
    html("table", { class: "matrix" },
      html("thead", {}, html("tr", {}, html("td"), bands.map((band) => html("th", { scope: "col" }, band ? `HI${band}` : "No age")))),
      html("tbody", {}, CRITICALITIES.map((criticality) =>
        html("tr", {}, html("th", { scope: "row" }, `C${criticality}`), bands.map((band) => cell(band, criticality)))))),
    small("By CNAIM's bands: health from HI1 (as new) to HI5, and the cost of a failure from C1 (lowest in its class) to C4."));
}

function mostAtRiskCard(units, currency, planCurrency) {
  const advice = (unit) => clamped(unit.evidence === "stale" ? `Sample it: the last gas result is from ${unit.last_gas_on}.`
    : unit.advice ?? "Nothing beyond routine tests.");
  // What the plan says never hides what must be done at once.
  const action = (unit) => unit.work ? [html("b", {}, `${capital(unit.work)} in ${unit.year}`), unit.grade >= 4 && advice(unit)]
    : [advice(unit), unit.left_out && small(html("b", {}, "Not in the plan. "), unit.left_out)];
  const cost = (unit) => unit.work ? money(unit.cost, planCurrency) : [faint(money(unit.replacement_cost, currency)), small("if replaced")];
  return card(["The units that matter most", faint("By money at risk")], table([
    plain("Unit", (unit) => [unitLink(unit.unit_id), small(unit.station)], "unit"),
    plain("Grade", (unit) => [badge(unit.grade), " ", faint(unit.cnaim_band ?? "")], "graded"),
    plain("Major failure a year", (unit) => chance(unit.p_major_failure), "percent"),
    plain("At risk a year", (unit) => money(unit.risk_per_year, currency), "money"),
    plain("Action", action, "prose"),
    plain("Cost", cost, "money"),
  ], units));
}

function yearsCard(years, currency) {
  const lines = Object.entries(STRATEGIES).map(([name, kind]) =>
    ({ name, kind, points: years.filter((row) => row.strategy === name).map((row) => [row.year, row.fleet_risk, String(row.year)]) }))
    .filter((line) => line.points.length);
  const all = lines[0].points.map(([year]) => [year, String(year)]);
  const title = lines.length > 1 ? "Risk in the coming years" : "Risk in the coming years, if nothing is done";
  return card([title, faint(`${currency} a year`)], curveChart(title, lines, all.filter((_, place) => place % Math.ceil(all.length / 8) === 0)));
}

function budgetsCard({ plan, budgets, years }) {
  const title = `Risk in ${years.at(-1).year} against the yearly budget`;
  const points = budgets.map((row) => [row.budget, row.fleet_risk, `a budget of ${money(row.budget, plan.currency)}`]);
  const ticks = points.filter(([budget]) => !budget || budget >= plan.budget).map(([budget]) => [budget, compact(budget)]);
  return card([title, faint(plan.currency)], curveChart(title, [{ kind: "chosen", points }], ticks, plan.budget),
    small("The large point is this plan's budget."));
}

function planSummary({ plan, years, unit_count: units }) {
  const removed = (name) => money(sum(years.filter((row) => row.strategy === name), (row) => row.risk_removed), plan.currency);
  return card([listed(`Plan ${plan.plan_id}`, plan.name), link("Every job", "plan")],
    html("p", {}, `With ${money(plan.budget, plan.currency)} a year for ${counted(plan.years, "year")}, on the grades of ${plan.as_of}, it spends `,
      html("b", {}, money(plan.cost, plan.currency)), ` on ${counted(units, "unit")} and removes `, html("b", {}, removed("plan")),
      ` of discounted risk over 31 years. Oldest first would remove ${removed("oldest first")}, and worst first ${removed("worst first")}. ${plan.note}`));
}

PAGES.manager = {
  title: "Risk",
  async render() {
    const { matrix, trend: days, units, plan, years } = await source.document("manager");
    const top = heading("Risk", "What the fleet's state puts at stake, and what a budget buys. These are modelled figures, not measured ones.", printButton());
    if (!days.length) return [top, notice("No unit in service has been graded yet.")];
    const now = days.at(-1);
    const trend = days.filter((day) => day.currency === now.currency);
    const change = now.risk_per_year / trend[0].risk_per_year - 1;
    // Loading more units is no rise in risk.
    const fleetThen = Math.abs(now.units / trend[0].units - 1) >= 0.005 ? `, when there were ${counted(trend[0].units, "unit")}` : "";
    const since = Math.abs(change) >= 0.005 && `, ${change > 0 ? "up" : "down"} ${percent(Math.abs(change))} since ${month(trend[0].as_of)}${fleetThen}`;
    const planCurrency = plan?.plan.currency ?? now.currency;
    return [
      top,
      html("div", { class: "tiles" },
        figureTile("Money at risk", compact(now.risk_per_year), `${now.currency} a year${since || ""}`),
        figureTile("Major failures", figures(now.major_failures, 2), "A year: an estimate, from a survey's rate"),
        figureTile("Bad or very bad", grouped(now.bad_units), `Of ${counted(now.units, "unit")} in service`),
        figureTile("Not known lately", grouped(inService((group) => ["stale", "insufficient"].includes(group.evidence))), "Units with no recent gas result")),
      cards(gradesCard(), matrixCard(matrix, now.currency), trendCard(trend, now.currency)),
      mostAtRiskCard(units, now.currency, planCurrency),
      plan && planSummary(plan),
      cards(years.length > 0 && yearsCard(years, planCurrency),
        plan ? plan.budgets.length > 1 && budgetsCard(plan)
          : card("No plan has been made yet", html("p", {}, "With a plan, this page compares it with simple rules and with other budgets. ",
            mayAct ? link("Make one", "plan") : "The command thi plan --budget AMOUNT makes one."))),
    ];
  },
};
