// Each table arrives as one list a column. The large ones become rows only for the unit that is open.

const data = JSON.parse(document.getElementById("data").textContent);
const DAY = 86400000;

function rowsOf(columns, positions = (columns.unit_id ?? []).keys()) {
  const names = Object.keys(columns);
  return Array.from(positions, (position) => {
    const row = {};
    for (const name of names) row[name] = columns[name]?.[position] ?? null;
    return row;
  });
}

const positionsByUnit = new Map();
function rowsOfUnit(columns, unit) {
  if (!positionsByUnit.has(columns)) {
    const positions = new Map([...units.keys()].map((id) => [id, []]));
    columns.unit_id?.forEach((id, position) => positions.get(id).push(position));
    positionsByUnit.set(columns, positions);
  }
  return rowsOf(columns, positionsByUnit.get(columns).get(unit.unit_id));
}

const units = new Map(rowsOf(data.units).map((unit) => [unit.unit_id, { ...unit, alerts: [] }]));
for (const row of rowsOf(data.diagnostics)) units.get(row.unit_id).found = row;

const withUnit = (row) => Object.assign(row, { unit: units.get(row.unit_id) });
const alerts = rowsOf(data.alerts).map(withUnit).sort((a, b) => b.priority - a.priority || a.alert_id - b.alert_id);
for (const alert of alerts) alert.unit.alerts.push(alert);
const changes = rowsOf(data.history).map(withUnit).sort((a, b) => b.run_id - a.run_id);
const daysBefore = (day) => (Date.parse(data.summary.as_of) - Date.parse(day)) / DAY;

const fluids = new Map(data.fluids);
const unitLines = new Map(data.unitLines);

// The limits that apply to this unit now: [label, value, class].
function limitLines(unit, name) {
  const limits = unitLines.get(unit.unit_id) ?? data.fluidLines[fluids.get(unit.unit_id) ?? "mineral"];
  const at = (key, position) => limits[`${name}.${key}`]?.[position];
  const { preservation, age_band: age, voltage_class: voltage } = unit.found;
  const [band, rating] = [data.ageBands.indexOf(age), data.voltageClasses.indexOf(voltage)];
  const lines = [
    ["Table 1", at(`table1.${preservation}`, band), "warn"],
    ["Table 2", at(`table2.${preservation}`, band), "alarm"],
    ["fair", at("good", rating) === at("poor", rating) ? null : at("good", rating), "warn"],
    ["poor", at("poor", rating), "alarm"],
    [`DP ${at("dp", 2)}`, at("ppm", 2), "warn"],
    [`DP ${at("dp", 1)}`, at("ppm", 1), "alarm"],
  ];
  if (name === "tdcg_ppm") lines.push(["Cond. 2", at("conditions", 1), "warn"], ["Cond. 3", at("conditions", 2), "alarm"]);
  return lines.filter(([, value]) => value != null);
}
