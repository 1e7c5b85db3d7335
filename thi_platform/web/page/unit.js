// One unit: its grade and why, what is to be done, the evidence, and what people have done.

// Further cards for a unit's page, each a function of its dossier.
const UNIT_CARDS = [];

const decisionText = (decision) => listed(
  capital(words(decision.task ? `${decision.task}: done` : decision.kind)) + (decision.grade ? ` to ${decision.grade}` : "") + (decision.until ? ` until ${decision.until}` : ""),
  decision.component, decision.alias);
const descending = (rows, name) => rows.sort((a, b) => b[name] - a[name]);

PAGES.unit = {
  title: "Unit",
  detail: (query) => query.get("id"),
  async render(query) {
    const id = query.get("id") ?? "";
    const dossier = await source.unit(id);
    const [[unit], [found]] = [dossier.units, dossier.diagnostics];
    const back = html("a", { class: "back", href: lastList }, `← Back to ${PAGES[pageOf(lastList)].title}`);
    const pending = dossier.pending.length > 0 && notice(html("b", {}, "Pending. "),
      unit ? "Something was loaded or recorded after this grade was computed." : "This unit has not been graded yet.",
      mayAct && button("Grade now", (event) => act("grade", {}, event.target)));
    if (!unit) return [back, heading(id), pending || notice(`This ${data.live ? "fleet" : "report"} has no such unit.`)];
    const title = heading([id, faint(` ${gradeName(unit.grade)}`)], nameplate(unit), mayAct && unitButtons(dossier), printButton());
    title.prepend(badge(unit.grade));
    return [
      back, title, pending,
      html("div", { class: "cards lead" }, whyCard(unit), probabilityCard(unit)),
      dossier.alerts.length > 0 && card("Open alerts", dossier.alerts.sort((a, b) => b.priority - a.priority || a.alert_id - b.alert_id).map((alert) => alertBlock([alert], false))),
      UNIT_CARDS.map((make) => make(dossier)),
      findingsCard(dossier.findings, found),
      html("div", { class: "cards diagnosis" }, diagnosticsCard(found), duvalCards(found, dossier)),
      sampleCards(dossier),
      readingsCard(dossier),
      recordCards(dossier),
    ];
  },
};

function nameplate(unit) {
  return listed(
    unit.station, unit.maker, unit.serial_number && `serial ${unit.serial_number}`, unit.rated_kv && `${unit.rated_kv} kV`,
    unit.year_built && `built ${unit.year_built}`, unit.fluid !== "mineral" && `${words(unit.fluid)} fluid`,
    unit.criticality && `criticality ${unit.criticality}`, !unit.in_service && "out of service",
    unit.in_service_assumed && "assumed in service", unit.last_sampled_on && `last sampled ${unit.last_sampled_on}`);
}

function whyCard(unit) {
  return card("Why",
    html("p", { class: "verdict" }, unit.reason),
    unit.action && html("p", { class: "action" }, html("b", {}, "Do: "), unit.action),
    facts({ "Model's drivers": unit.drivers, "Outside the training data": unit.unfamiliar_inputs }));
}

function findingsCard(findings, found) {
  const part = (name) => html("div", {}, name, data.failureModes[name] && faint(`: ${data.failureModes[name]}`));
  return findings.length > 0 && card(["Every limit that is passed", faint("With the best grade that it allows")],
    descending(findings, "rank").reverse().map((finding) => html("p", { class: "finding" }, badge(finding.floor), html("span", {}, finding.text))),
    facts({ "Points to": found.points_to?.map(part) }));
}

function probabilityCard(unit) {
  const bar = (name, position) => html("div", { class: "tally" },
    html("span", {}, gradeText(position + 1)), track([`g${position + 1}`, unit[name]]), html("b", {}, percent(unit[name])));
  const interval = `90%: ${unit.health_index_low.toFixed(2)} to ${unit.health_index_high.toFixed(2)}`;
  const issues = `${unit.data_issues}${data.live ? "" : " in thi.data_issues"}: the grade may lack a result`;
  return card("Grade",
    facts({
      "Health index": unit.grade && [unit.health_index.toFixed(2), faint(` (${unit.overridden ? "follows the override" : interval})`)],
      "Computed grade": unit.overridden && gradeText(unit.computed_grade),
      "Graded by": listed(`limits: ${unit.limits_grade}`, unit.ageing_grade && `ageing model: ${unit.ageing_grade}`,
        unit.condition_grade && `condition model: ${unit.condition_grade}`),
      Evidence: listed(unit.evidence, unit.next_test && `test next: ${unit.next_test}`),
      "Data issues": unit.data_issues > 0 && (data.live ? link(issues, "issues", { q: unit.unit_id }) : issues),
    }),
    html("h3", {}, unit.overridden ? "Probabilities, before the override" : "Probability of each grade"),
    unit.computed_grade ? data.probabilities.map(bar).reverse() : html("p", {}, "Without a gas result, nothing can vouch for this unit."));
}

function diagnosticsCard(found) {
  const known = (value, write) => value != null && write(value);
  const on = (day) => day && faint(` · ${day}`);
  const finer = [["triangle 4", found.duval_triangle_4], ["triangle 5", found.duval_triangle_5], ["pentagon 2", found.duval_pentagon_2]].filter(([, zone]) => zone);
  return card(["Diagnostics", faint("From measured values only")], facts({
    "DGA status": known(found.dga_status, (status) => [listed(`${status} of 3`, found.rise_unconfirmed && "a rise awaits confirmation"), on(found.gas_sampled_on)]),
    "Gas limits": known(found.preservation, (kind) =>
      listed(kind, known(found.o2_n2_ratio, (ratio) => `O2/N2 ${figures(ratio, 2)}`), `age ${found.age_band}`)),
    "Rise over Table 3": found.above_table3,
    "Rate over Table 4": found.above_table4,
    TDCG: known(found.tdcg_ppm, (total) => [`${grouped(Math.round(total))} ppm · condition ${found.tdcg_condition} of 4`, small("of the newest result for each gas")]),
    "CO2/CO": known(found.co2_co_ratio, figures),
    "C2H2/H2": known(found.c2h2_h2_ratio, figures),
    "Finer fault type": finer.length > 0 && finer.map(([figure, zone]) => html("div", {}, `${zone}: ${data.duval.faults[zone]}`, faint(` · ${figure}`))),
    "Gas factor": known(found.gas_factor, (factor) => [factor.toFixed(2), faint(` would be grade ${found.gas_factor_grade}`)]),
    Oil: known(found.oil_class, (rank) => [rank, on(found.oil_sampled_on), small(`by the limits for ${found.voltage_class}`)]),
    "Water saturation": known(found.relative_saturation_pct, (share) => `${figures(share, 2)}%`),
    Paper: known(found.dp, (dp) => [`DP ${dp}`, on(found.dp_on), found.worst_furan_ppm != null && small(`the highest furan on record is ${figures(found.worst_furan_ppm)} ppm`)]),
    "Electrical tests": found.electrical_class ? [found.electrical_class, on(found.electrical_sampled_on)] : faint("none on record"),
    Inspection: found.inspection_class ? [found.inspection_class, on(found.inspection_sampled_on)] : faint("none on record"),
  }));
}

function duvalCards(found, { triangle, units: [unit] }) {
  if (!found.duval_triangle && !found.duval_pentagon) {
    return card("Fault type", html("p", { class: "faint" },
      "None is given. Duval's figures have no healthy zone, so they need a sample with their gases and a fault gas above Table 1."));
  }
  const figure = (title, zone, day, ...content) =>
    zone && card([title, day && faint(`Sample of ${day}`)], html("p", {}, html("b", {}, zone), ` ${data.duval.faults[zone]}`), content);
  const shares = `CH4 ${found.triangle_ch4_pct}% · C2H4 ${found.triangle_c2h4_pct}% · C2H2 ${found.triangle_c2h2_pct}%`;
  return [
    found.duval_triangle && figure(`Duval triangle ${unit.fluid === "mineral" ? 1 : 3}`, found.duval_triangle, found.triangle_on, duvalTriangle(found, triangle), small(shares)),
    found.duval_pentagon && figure("Duval pentagon 1", found.duval_pentagon, found.pentagon_on, duvalPentagon(found)),
  ];
}

function recordCards({ history, decisions, responses }) {
  return [
    decisions.length > 0 && card("Engineers' decisions", table([
      plain("Date", (row) => row.effective_on, "date"), plain("Decision", decisionText), plain("State", (row) => tag(row.state)),
      plain("By", (row) => row.who, "text"), plain("Why", (row) => row.why, "prose"), controls((row) => revokeButton(row)),
    ], descending(decisions, "decision_id"))),
    responses.length > 0 && card("What became of its alerts", table([
      plain("Date", (row) => row.happened_on, "date"), plain("Alert", (row) => `${row.alert_id} · ${words(row.kind)}`),
      plain("Action", (row) => row.event), plain("By", (row) => row.who ?? faint("thi"), "text"), plain("Note", (row) => row.note, "prose"),
    ], descending(responses, "event_id"))),
    card("History of the grade", table([
      plain("As of", (row) => row.as_of, "date"), plain("Grade", gradeChange, "graded"), plain("Cause", (row) => row.cause),
      plain("Newest sample", (row) => row.last_sampled_on, "date"), plain("Index", (row) => row.grade && row.health_index.toFixed(2), "number"),
    ], descending(history, "run_id"))),
  ];
}
