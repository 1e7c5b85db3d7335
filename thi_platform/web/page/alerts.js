// How an alert is shown, wherever it is.

const NO_LONGER = "This no longer applies, but no measurement has confirmed that.";
const alertKind = (alert) => listed(capital(words(alert.kind)), alert.component !== MAIN_TANK && alert.component);
const toDo = (alert) => html("p", { class: "faint" }, html("b", {}, "Do: "), alert.action);
const handling = (alert) => [
  alert.acknowledged_by && `Acknowledged by ${alert.acknowledged_by}`,
  alert.assigned_to && `Assigned to ${alert.assigned_to}`,
  alert.work_order && `Work order ${alert.work_order}`,
].filter(Boolean);

LOOKS.alerts = {
  about: "Open alerts, the most pressing first. A due date that has passed is red.", empty: "No open alert matches.",
  cells: {
    unit_id: (alert) => [mayAct && tickBox(alert), unitLink(alert.unit_id), small(alert.station)],
    severity: (alert) => [tag(alert.severity), small(alertKind(alert))],
    message: (alert) => [clamped(alert.message), !alert.still_applies && small(NO_LONGER), toDo(alert)],
    evidence_on: (alert) => [alert.evidence_on, alert.evidence_is_old && small("old evidence")],
    due_on: (alert) => dueDate(alert.due_on),
    acknowledged_by: (alert) => [alert.acknowledged_by, handling({ ...alert, acknowledged_by: null }).map((text) => small(text))],
  },
  controls: (alert) => alertButtons(alert),
  below: (alerts) => tickedBar(alerts),
};

function alertBlock(alert, withUnit) {
  return html("div", { class: "alert" },
    html("div", {}, withUnit && [badge(alert.grade), unitLink(alert.unit_id), alert.station && faint(alert.station)],
      tag(alert.severity), html("span", {}, alertKind(alert))),
    faint(["Due ", dueDate(alert.due_on)]),
    html("p", {}, clamped(alert.message), !alert.still_applies && small(NO_LONGER)),
    toDo(alert),
    html("p", {}, small(listed(!withUnit && `Alert ${alert.alert_id}`, ...handling(alert)))),
    mayAct && buttons(alertButtons(alert)));
}
