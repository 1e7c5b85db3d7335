// What an engineer does about one alert, or about all that are ticked.

const RESPONSES = {
  acknowledge: { label: "Acknowledge", title: "Acknowledge", submit: "Acknowledge" },
  assign: { label: "Assign", title: "Assign", submit: "Assign" },
  annotate: { label: "Note", title: "Add a note to", submit: "Save" },
  resolve: { label: "Resolve", title: "Resolve", submit: "Resolve", about: "Only new evidence opens an alert again. The grade does not change." },
};

// With the run in which they were last raised, so that one that has worsened since is not taken as seen.
const asSeen = (alerts) => ({ alert_ids: alerts.map((alert) => alert.alert_id), seen_in: Math.max(...alerts.map((alert) => alert.run_id)) });

const responseTitle = (how, alerts) => {
  const units = new Set(alerts.map((alert) => alert.unit_id));
  return `${RESPONSES[how].title} ${alerts.length === 1 ? "the alert" : `${alerts.length} alerts`}${units.size === 1 ? ` on ${[...units][0]}` : ""}`;
};

function responseForm(how, alerts) {
  const { submit, about } = RESPONSES[how];
  const only = alerts.length === 1 ? alerts[0] : null;
  openForm({
    title: responseTitle(how, alerts),
    about: listed(only && alertKind(only), about), submit, action: "respond",
    controls: [
      how === "assign" && input("Assign to", "to", { value: only?.assigned_to ?? data.live.name }, "A person or a crew. Leave it empty for nobody."),
      textArea(how === "resolve" ? "Reason" : "Note", "why", { required: how === "resolve", maxlength: 1000 }),
      input("Work order", "work_order", { value: only?.work_order }),
    ],
    // A work order that was left alone is not sent, so that it cannot undo one that someone else has just given.
    fieldsOf: (typed) => ({ ...typed, how, ...asSeen(alerts), work_order: typed.work_order === (only?.work_order ?? "") ? null : typed.work_order }),
  });
}

// For one alert, or for all of a unit's that are shown together.
function alertButtons(...alerts) {
  // The second click of two may land on the alert that has moved into this one's place.
  const acknowledge = (event) => event.detail < 2 && act("respond", { how: "acknowledge", ...asSeen(alerts) }, event.target, responseTitle("acknowledge", alerts));
  return Object.entries(RESPONSES).map(([how, { label }]) =>
    (how !== "acknowledge" ? button(label, () => responseForm(how, alerts))
      : alerts.some((alert) => !alert.acknowledged_by) && button(alerts.length > 1 ? `${label} ${alerts.length === 2 ? "both" : "all"}` : label, acknowledge)));
}

const tickBox = (alert) => html("input", { type: "checkbox", class: "tick", value: alert.alert_id, "aria-label": `Tick alert ${alert.alert_id}` });

function tickedBar(alerts) {
  const boxes = () => [...byId("list").querySelectorAll(".tick")];
  const ticked = () => alerts.filter((alert) => boxes().some((box) => box.checked && box.value === String(alert.alert_id)));
  const tickAll = (checked) => () => boxes().forEach((box) => { box.checked = checked; });
  return html("div", { class: "buttons ticked" }, html("b", {}, "The ticked alerts:"),
    Object.entries(RESPONSES).map(([how, { label }]) => button(label, () => responseForm(how, ticked()))),
    button("Tick this page", tickAll(true)), button("Clear", tickAll(false)));
}
