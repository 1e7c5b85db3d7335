// The forms for decisions, work that was done, grades for training and the plan.

// Each kind's name in the form, and what it does.
const DECISIONS = {
  degassing: ["The oil was degassed", "Gas rises and rates start again."],
  oil_change: ["The oil was changed or reclaimed", "Rises and rates start again. The paper is as it was."],
  rewind: ["The unit was rewound", "Its earlier furans and gas faults no longer count."],
  replacement: ["A component was replaced", "That component's history starts again."],
  clearance: ["A gas fault was repaired or explained", "It ends the hold on the grade. A gas that is still high keeps its floor until it is measured again."],
  exclusion: ["Leave a sample out", "The sample no longer counts toward the grade."],
  override: ["Set the grade yourself", "The computed grade stays visible beside yours."],
  retirement: ["Take the unit out of service", "It is still graded, and raises no alerts."],
  failure: ["The unit failed", "It is counted against the failures that were expected. The grade does not change."],
  work: ["A task was done", "A test stays on the work list, postponed, until its result is loaded."],
};

const gradeOptions = () => data.labels.map((label, place) => [place + 1, `${place + 1} ${label}`]);
const withoutBlanks = (typed) => Object.fromEntries(Object.entries(typed).filter(([, text]) => text !== ""));
const numbers = (typed, ...names) => ({ ...typed, ...Object.fromEntries(names.filter((name) => name in typed).map((name) => [name, Number(typed[name])])) });
const daysOf = (samples) => [...new Set(samples.map((sample) => sample.sampled_on))].sort().reverse().map((day) => [day, day]);

function decisionFields(kind, { samples, readings, components }, preset) {
  const parts = components.map((row) => row.component).filter((name) => name !== MAIN_TANK || kind === "exclusion");
  const usual = kind === "replacement" ? [] : [["", kind === "exclusion" ? "All that was sampled that day" : MAIN_TANK]];
  const isDated = ["degassing", "oil_change", "rewind", "replacement", "failure"].includes(kind);
  const needsReason = data.decisions.reasoned.includes(kind);
  return [
    small(DECISIONS[kind]?.[1]),
    kind === "work" && choice("Task", "task", data.tasks.map((task) => [task, capital(words(task))]), { value: preset.task }),
    kind === "override" && choice("Grade", "grade", [["", ""], ...gradeOptions()], { required: true }),
    !data.decisions.whole.includes(kind) && (kind === "replacement" || components.length > 1) &&
      choice("Component", "component", [...usual, ...parts.map((name) => [name, name])], { value: preset.component, required: kind === "replacement" }),
    kind === "exclusion"
      ? choice("Sample", "on", daysOf([...samples.filter((sample) => !sample.excluded), ...readings]), { value: preset.on, required: true })
      : input(isDated || kind === "work" ? "Date" : "From", "on", { type: "date", required: isDated, value: kind === "work" && summary.as_of },
        !isDated && kind !== "work" && `If it is empty, from ${summary.as_of}.`),
    kind === "override" && input("Until", "until", { type: "date", required: true }),
    textArea(needsReason ? "Reason" : "Note", "why", { required: needsReason, maxlength: 1000 }),
  ];
}

function decisionForm(dossier, preset = {}) {
  const [{ unit_id: id }] = dossier.units;
  const rest = html("div");
  const draw = (kind) => put(rest, kind && decisionFields(kind, dossier, preset));
  const kinds = data.decisions.kinds.map((kind) => [kind, DECISIONS[kind]?.[0] ?? capital(words(kind))]);
  draw(preset.kind);
  openForm({
    title: `Record a decision on ${id}`, submit: "Record", action: "decide",
    controls: [choice("Decision", "kind", [["", ""], ...kinds], { value: preset.kind, required: true, onchange: (event) => draw(event.target.value) }), rest],
    fieldsOf: (typed) => ({ ...numbers(withoutBlanks(typed), "grade"), unit_id: id }),
  });
}

function aliasForm(id) {
  openForm({
    title: `Join another id to ${id}`, about: "All that files have said of the other id, or will, counts for this unit.", submit: "Record", action: "alias",
    controls: [input("The other id", "alias", { required: true }), textArea("Note", "why", { maxlength: 1000 })],
    fieldsOf: (typed) => ({ ...typed, unit_id: id }),
  });
}

function labelForm(id, days) {
  const grade = (label, name, hint) => choice(label, name, [["", "not graded"], ...gradeOptions()], { hint });
  openForm({
    title: `Grade a sample of ${id}`, about: "The models learn from it. It does not set the unit's own grade.", submit: "Save", action: "label",
    controls: [
      choice("Sample", "on", days),
      grade("Ageing", "ageing_grade", "Its thermal ageing."), grade("Condition", "condition_grade", "Its overall condition, from normal to beyond repair."),
    ],
    fieldsOf: (typed) => ({ ...numbers(withoutBlanks(typed), "ageing_grade", "condition_grade"), unit_id: id }),
  });
}

function unitButtons(dossier) {
  const days = daysOf(dossier.samples.filter((sample) => sample.component === MAIN_TANK && !sample.excluded));
  return [
    button("Record a decision", () => decisionForm(dossier), { class: "primary" }),
    button("Join another id", () => aliasForm(dossier.units[0].unit_id)),
    days.length > 0 && button("Grade a sample", () => labelForm(dossier.units[0].unit_id, days)),
  ];
}

const excludeButton = (dossier, sample) =>
  button("Exclude", () => decisionForm(dossier, { kind: "exclusion", on: sample.sampled_on, component: sample.component }));

const doneButton = (task) => button("Mark done", () => source.unit(task.unit_id).then(
  (dossier) => decisionForm(dossier, { kind: "work", task: task.task, component: task.component }), (error) => toast(error.message, "danger")));

const revokeButton = (decision) => decision.state !== "revoked" && button("Revoke", () => openForm({
  title: `Revoke decision ${decision.decision_id} on ${decision.unit_id}`, about: `${decisionText(decision)}. It stays on record.`,
  submit: "Revoke", action: "revoke", fieldsOf: () => ({ decision_id: decision.decision_id }),
}));

LOOKS.to_grade = {
  about: "The units whose grade from an engineer would teach the ageing model most.",
  controls: (unit) => button("Grade", () => labelForm(unit.unit_id, [["", "The newest"]])),
};

function planForm(last) {
  const ids = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
  openForm({
    title: "Make a plan", about: "It uses the present grades. Earlier plans are kept.", submit: "Make the plan", action: "replan",
    controls: [
      input("Budget for each year", "budget", { required: true, value: last && grouped(last.budget) }, "Such as 2,500,000 or 2.5M."),
      input("Years", "years", { type: "number", min: 1, required: true, value: last?.years ?? 10 }),
      input("Name", "name"),
      textArea("Units that must be in it, one a line", "must", { rows: 2 }, last?.must?.join("\n")),
      textArea("Units to leave alone, one a line", "must_not", { rows: 2 }, last?.must_not?.join("\n")),
    ],
    fieldsOf: (typed) => ({ ...numbers(typed, "years"), must: ids(typed.must), must_not: ids(typed.must_not) }),
  });
}
