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

// One alert, or several of one unit with the most pressing first.
function alertBlock(alerts, withUnit) {
  const [first, ...rest] = alerts;
  const news = (alert) => (alert.action === first.action ? alert.message : `${alert.action} ${alert.message}`);
  const lapsed = (alert) => !alert.still_applies && small(NO_LONGER);
  return html("div", { class: "alert" },
    html("div", {}, withUnit && [badge(first.grade), unitLink(first.unit_id), first.station && faint(first.station)],
      tag(first.severity), html("span", {}, alertKind(first))),
    faint(["Due ", dueDate(alerts.map((alert) => alert.due_on).sort()[0])]),
    html("p", {}, clamped(first.message), lapsed(first)),
    rest.map((alert) => html("p", { class: "also" }, clamped([tag(alert.severity), " ", html("b", {}, alertKind(alert)), faint(" · "), news(alert)], news(alert)), lapsed(alert))),
    toDo(first),
    html("p", {}, small(listed(!withUnit && `Alert ${first.alert_id}`, ...new Set(alerts.flatMap(handling))))),
    mayAct && buttons(alertButtons(...alerts)));
}
