const PROBABILITIES = ["p_very_good", "p_good", "p_moderate", "p_bad", "p_very_bad"];
const TREATMENTS = ["degassing", "oil_change", "rewind"];
const listed = (...parts) => parts.filter(Boolean).join(" · ");

function unitView(unit) {
  const nameplate = listed(
    unit.station, unit.maker, unit.rated_kv && `${unit.rated_kv} kV`, unit.year_built && `built ${unit.year_built}`,
    fluids.has(unit.unit_id) && `${fluids.get(unit.unit_id)} fluid`, unit.criticality && `criticality ${unit.criticality}`,
    !unit.in_service && "out of service", unit.last_sampled_on && `last sampled ${unit.last_sampled_on}`);
  const decisions = rowsOfUnit(data.decisions, unit).sort((a, b) => b.effective_on.localeCompare(a.effective_on));
  const index = plain("Index", (change) => change.grade && change.health_index.toFixed(2));
  return [
    html("div", { class: "title" }, badge(unit.grade), html("div", {},
      html("h1", {}, unit.unit_id, faint(` ${unit.grade ? data.labels[unit.grade - 1] : "not graded"}`)),
      html("p", { class: "faint" }, nameplate))),
    html("div", { class: "cards lead" }, whyCard(unit), probabilityCard(unit)),
    html("div", { class: "cards" }, diagnosticsCard(unit.found), duvalCards(unit.found)),
    trendCards(unit, decisions),
    unit.alerts.length > 0 && card("Open alerts", table(ALERT_COLUMNS, unit.alerts)),
    card("History", table([...CHANGE_COLUMNS, index], changes.filter((change) => change.unit === unit))),
    decisions.length > 0 && card("Engineers' decisions", table([
      plain("Date", (d) => d.effective_on),
      plain("Decision", (d) => words(d.kind) + (d.grade ? ` to ${d.grade}` : "") + (d.until ? ` until ${d.until}` : "")),
      plain("By", (d) => d.who),
      plain("Why", (d) => d.why, { class: "prose" }),
    ], decisions)),
  ];
}

function whyCard(unit) {
  const findings = (unit.found.findings?.split("\n") ?? []).map((line) => [Number(line[0]), line.slice(3)]);
  // The reason quotes the first few findings, which are listed in full below it.
  const rest = findings.reduce((text, [, finding]) => text.replace(finding, ""), unit.reason).replace(/\d+ more findings?\./, "").trim();
  return card("Why",
    rest && html("p", {}, rest),
    findings.length > 0 && html("p", { class: "faint" }, "Each limit that is exceeded, with the best grade that it allows:"),
    findings.map(([floor, text]) => html("p", { class: "finding" }, badge(floor), unbroken(text))),
    facts({ "Points to": unit.found.components?.split(", ").map((part) => html("div", {}, part, faint(`: ${data.failureModes[part]}`))),
      "Model's drivers": unit.drivers, "Outside the training data": unit.unfamiliar_inputs }),
    unit.action && html("p", { class: "action" }, html("b", {}, "Do: "), unit.action));
}

function probabilityCard(unit) {
  const bar = (name, position) => html("div", { class: "tally" },
    html("span", {}, gradeText(position + 1)),
    html("span", { class: "track" }, html("i", { class: `g${position + 1}`, style: `width: ${unit[name] * 100}%` })),
    html("b", {}, percent(unit[name])));
  return card(unit.overridden ? "Probabilities, before the override" : "Probability of each grade",
    unit.computed_grade ? PROBABILITIES.map(bar).reverse() : html("p", {}, "Without a gas result, nothing can vouch for this unit."),
    facts({
      "Health index": unit.grade && [unit.health_index.toFixed(2),
        faint(` (90%: ${unit.health_index_low.toFixed(2)} to ${unit.health_index_high.toFixed(2)})`)],
      "Graded by": listed(`limits ${unit.limits_grade}`, unit.ageing_grade && `ageing model ${unit.ageing_grade}`,
        unit.condition_grade && `condition model ${unit.condition_grade}`),
      Evidence: listed(unit.evidence, unit.next_test && `test next: ${unit.next_test}`),
      "Data issues": unit.data_issues > 0 && `${unit.data_issues} in thi.data_issues: the grade may lack a result`,
      Alerts: unit.alerts.length > 0 && unit.alerts.map((alert) => html("div", {}, alertTag(alert), faint(` due ${alert.due_on}`))),
    }));
}

function diagnosticsCard(found) {
  const known = (value, write) => value != null && write(value);
  return card("Diagnostics, from measured values only", facts({
    "DGA status": known(found.dga_status, (status) => listed(`${status} of 3`, found.rise_unconfirmed && "a rise awaits confirmation")),
    "Gas limits": known(found.preservation, (kind) =>
      listed(kind, known(found.o2_n2_ratio, (ratio) => `O2/N2 ${figures(ratio, 2)}`), `age ${found.age_band}`)),
    "Rise over Table 3": found.above_table3,
    "Rate over Table 4": found.above_table4,
    TDCG: known(found.tdcg_ppm, (total) => `${Math.round(total)} ppm · condition ${found.tdcg_condition} of 4`),
    "CO2/CO": known(found.co2_co_ratio, figures),
    "C2H2/H2": known(found.c2h2_h2_ratio, figures),
    "Gas factor": known(found.gas_factor, (factor) => [factor.toFixed(2), faint(` would be grade ${found.gas_factor_grade}`)]),
    Oil: known(found.oil_class, (rank) => [rank, faint(` by the limits for ${found.voltage_class}`)]),
    Paper: known(found.dp, (dp) => [`DP ${dp}`, faint(` from furan ${found.worst_furan_ppm} ppm`)]),
    "Electrical tests": found.electrical_class ?? faint("none on record"),
    Inspection: found.inspection_class ?? faint("none on record"),
  }));
}

function duvalCards(found) {
  const named = (zone) => html("p", {}, html("b", {}, zone), ` ${data.duval.faults[zone]}`);
  const shares = `CH4 ${found.triangle_ch4_pct}% · C2H4 ${found.triangle_c2h4_pct}% · C2H2 ${found.triangle_c2h2_pct}%`;
  if (!found.duval_triangle && !found.duval_pentagon) {
    return card("Fault type", html("p", { class: "faint" },
      "None is given. Duval's figures have no healthy zone, so they need a sample with their gases and a fault gas above Table 1."));
  }
  return [
    found.duval_triangle && card("Duval triangle 1", named(found.duval_triangle), duvalTriangle(found), html("p", { class: "faint" }, shares)),
    found.duval_pentagon && card("Duval pentagon 1", named(found.duval_pentagon), duvalPentagon(found)),
  ];
}

function trendCards(unit, decisions) {
  const samples = rowsOfUnit(data.samples, unit).sort((a, b) => a.sampled_on.localeCompare(b.sampled_on));
  if (!samples.length) return null;
  const excluded = new Set(decisions.filter((d) => d.kind === "exclusion").map((d) => d.effective_on));
  const imputed = new Map(rowsOfUnit(data.imputed, unit).map((row) => [row.measurement, { ...row, day: unit.last_sampled_on }]));
  const time = timeAxis(Date.parse(samples[0].sampled_on), Date.parse(samples.at(-1).sampled_on));
  const events = decisions.filter((d) => TREATMENTS.includes(d.kind));

  const chart = ([name, [title, unitName]]) => {
    const points = samples.filter((sample) => sample[name] != null).map((sample) =>
      ({ day: sample.sampled_on, value: sample[name], excluded: sample.excluded || excluded.has(sample.sampled_on) }));
    const lines = limitLines(unit, name);
    return points.length > 0 && trendChart({ title, unit: unitName, points, imputed: imputed.get(name), lines, events, time });
  };
  const key = listed("● measured", "◇ imputed, with its 90% interval", "× excluded", "dashed: the limits that apply now",
    events.length && "dotted: a treatment", samples.length === data.summary.most_samples && `the newest ${samples.length} samples`);
  return [["Dissolved gases", ["gas"]], ["Oil and paper", ["oil", "furan"]]].map(([title, panels]) => {
    const entries = Object.entries(data.measurements).filter(([, entry]) => panels.includes(entry[2]));
    const charts = entries.map(chart);
    const guesses = entries.filter(([name], position) => !charts[position] && imputed.has(name)).map(([name, [label, unitName]]) => {
      const [value, low, high] = ["value", "low", "high"].map((part) => figures(imputed.get(name)[part], 2));
      return html("p", { class: "faint" }, `◇ ${label} has no result here. It is imputed as ${value} ${unitName} (90%: ${low} to ${high}).`);
    });
    const drawn = charts.some(Boolean) && [faint(key), html("div", { class: "charts" }, charts)];
    return (drawn || guesses.length > 0) && card(title, drawn, guesses);
  });
}
