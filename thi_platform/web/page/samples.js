// A unit's results, as trends and as tables: one card for each component, series and kind of test.

const UNFOLDED_ROWS = 6;
const SAMPLE_GROUPS = [
  ["Dissolved gases", ["gas"]], ["Oil and paper", ["oil", "furan"]], ["Electrical tests", ["electrical"]],
  ["Inspections", ["inspection"]], ["Engineers' grades", ["label"]],
];
const PLAIN_UNITS = ["verdict", "grade", ""];

const unitOfMeasure = (name) => (PLAIN_UNITS.includes(data.measurements[name].unit) ? "" : data.measurements[name].unit);
const hasTrend = (name) => data.measurements[name].worse !== "neither" && !["verdict", "grade"].includes(data.measurements[name].unit);
// A result that the laboratory gave as a bound is shown as it was given.
const resultText = (sample, name) =>
  sample.bounds?.[name] ?? (data.measurements[name].unit === "verdict" ? data.verdicts[sample[name]] : figures(sample[name], sample[name] >= 1e4 ? 7 : 4).replace(/(\d{4,})\.\d+/, "$1"));
// Only a finding about the result itself has its limit on the result's scale. One about a rate does not.
const findingOn = (dossier, sample, name) => dossier.findings.find((finding) =>
  finding.component === sample.component && finding.measurement === name && finding.measured_on === sample.sampled_on &&
  Math.abs(finding.value - sample[name]) <= 1e-3 * Math.abs(finding.value));

function sampleCards(dossier) {
  const series = new Map();
  for (const sample of dossier.samples.sort((a, b) => a.sampled_on.localeCompare(b.sampled_on))) {
    const name = listed(sample.component !== MAIN_TANK && sample.component, sample.series);
    series.set(name, [...(series.get(name) ?? []), sample]);
  }
  if (!series.has("")) series.set("", []);
  return [...series].sort(([a], [b]) => collator.compare(a, b)).map(([name, samples]) =>
    SAMPLE_GROUPS.map(([title, panels]) => groupCard(dossier, listed(title, name), panels, samples, !name)));
}

function groupCard(dossier, title, panels, all, isRoutine) {
  const ofGroup = Object.keys(data.measurements).filter((name) => panels.includes(data.measurements[name].panel));
  const names = ofGroup.filter((name) => all.some((sample) => sample[name] != null));
  const samples = all.filter((sample) => names.some((name) => sample[name] != null));
  const imputed = isRoutine ? dossier.imputed.filter((row) => ofGroup.includes(row.measurement)) : [];
  const guesses = imputed.filter((row) => !names.includes(row.measurement)).map(({ measurement: name, value, low, high }) =>
    html("p", { class: "faint" }, `◇ ${data.measurements[name].title} has no result here. It is imputed as ${figures(value, 2)} ${unitOfMeasure(name)} (90%: ${figures(low, 2)} to ${figures(high, 2)}).`));
  if (!samples.length && !(guesses.length && all.length)) return null;
  return card([title, all.length === data.mostSamples && faint(`From the newest ${all.length} samples`)],
    samples.length > 0 && [trends(dossier, names, samples, imputed, isRoutine), sampleTable(dossier, names, samples)], guesses);
}

function trends(dossier, names, samples, imputed, isRoutine) {
  const [{ component }] = samples;
  const lastDay = imputed.length ? [dossier.units[0].last_sampled_on, samples.at(-1).sampled_on].sort().at(-1) : samples.at(-1).sampled_on;
  const time = timeAxis(Date.parse(samples[0].sampled_on), Date.parse(lastDay));
  const events = dossier.decisions.filter((decision) =>
    data.decisions.events.includes(decision.kind) && decision.state !== "revoked" && (decision.component ?? MAIN_TANK) === component);
  const charts = names.filter(hasTrend).map((name) => {
    const measured = samples.filter((sample) => sample[name] != null);
    const finding = measured.map((sample) => findingOn(dossier, sample, name)).filter((each) => each?.limit_value != null).sort((a, b) => a.rank - b.rank)[0];
    const usual = component === MAIN_TANK ? dossier.lines[name] ?? [] : [];
    const lines = !finding ? usual : [
      ...usual.filter(([, value]) => figures(value) !== figures(finding.limit_value)),
      [finding.floor > 1 ? `Grade ${finding.floor}` : "Limit", finding.limit_value, "binding"]];
    const guess = isRoutine && imputed.find((row) => row.measurement === name);
    return trendChart({
      title: data.measurements[name].title, unit: unitOfMeasure(name), lines, events, time, imputed: guess ? { ...guess, day: lastDay } : undefined,
      points: measured.map((sample) =>
        ({ day: sample.sampled_on, value: sample[name], text: resultText(sample, name), isBound: Boolean(sample.bounds?.[name]), excluded: sample.excluded })),
    });
  });
  const key = listed("● measured", samples.some((sample) => sample.bounds) && "○ given as a bound", imputed.length && "◇ imputed, with its 90% interval",
    samples.some((sample) => sample.excluded) && "× excluded", "dashed: the limits that apply now", "solid red: the limit that sets a grade", events.length && "dotted: a treatment");
  return charts.length > 0 && [small(key), html("div", { class: "charts" }, charts)];
}

function sampleTable(dossier, names, samples) {
  const result = (name) => ({
    title: data.measurements[name].title, class: "number",
    head: html("th", { scope: "col", class: "number" }, data.measurements[name].title, small(unitOfMeasure(name))),
    cell: (sample) => sample[name] != null && html("span", { class: findingOn(dossier, sample, name) && "past" }, resultText(sample, name)),
  });
  const columns = [
    plain("Sampled", (sample) => [sample.sampled_on, sample.excluded && small("excluded")], "date"),
    ...names.map(result),
    controls((sample) => !sample.excluded && excludeButton(dossier, sample)),
  ];
  return foldedTable(columns, [...samples].reverse(), "samples");
}

function foldedTable(columns, rows, noun) {
  const shown = table(columns, rows, { kind: "samples folded", rowClass: (row) => row.excluded && "left-out" });
  const unfold = button(`Show all ${rows.length} ${noun}`, () => {
    shown.firstChild.classList.remove("folded");
    unfold.remove();
  });
  return [shown, rows.length > UNFOLDED_ROWS && html("p", {}, unfold)];
}

function readingsCard({ readings }) {
  return readings.length > 0 && card("Readings of bushings and windings", foldedTable([
    plain("Tested", (row) => row.sampled_on, "date"), plain("Component", (row) => row.component),
    plain("Test", (row) => listed(row.test, row.is_reference && "reference")), plain("Place", (row) => row.place),
    plain("Reading", (row) => `${figures(row.value, 5)} ${row.unit_of_measure ?? ""}`, "number"),
  ], readings.sort((a, b) => b.sampled_on.localeCompare(a.sampled_on)), "readings"));
}
