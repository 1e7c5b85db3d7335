// The work list, the components and the plan, as lists and on a unit's page.

const MOST_PAPER_YEARS = 100;
const money = (amount, currency) => `${currency ?? ""} ${grouped(Math.round(amount))}`.trim();
const chance = (share) => (share < 0.001 ? "<0.1%" : `${figures(share * 100, 2)}%`);
const taskText = (task) => [html("b", { class: "task" }, capital(words(task.task))), small(listed(task.component !== MAIN_TANK && task.component, task.tests))];

LOOKS.work = {
  about: "Every task, the most pressing first. A result closes a test, and a treatment closes when it is marked done.",
  empty: "No task matches.",
  cells: { task: taskText, due_on: (task) => dueDate(task.due_on) },
  controls: (task) => doneButton(task),
};
LOOKS.components = {
  about: "Main tanks, tap changers, bushings and windings. The worst component's floor is its unit's.",
  cells: { reason: (part) => [clamped(part.reason), part.action && toDo(part)] },
};
LOOKS.plan = {
  about: "What to replace, refurbish or treat in each year, to remove the most risk within the budget.",
  empty: "No job matches.", cells: { action: (job) => [tag(job.action), small(job.work)] },
  above: () => later(source.document("plan").then(planCard)),
};

function planCard(plan) {
  const rerun = mayAct && buttons(button(plan ? "Run the plan again" : "Make a plan", () => planForm(plan), { class: "primary" }));
  if (!plan) return card("No plan has been made yet", html("p", {}, "A plan needs a yearly budget and a number of years."), rerun);
  return card([listed(`Plan ${plan.plan_id}`, plan.name), faint(`By ${plan.who}, on the grades of ${plan.as_of}`)],
    facts({
      Budget: `${money(plan.budget, plan.currency)} a year, for ${counted(plan.years, "year")}`,
      Cost: money(plan.cost, plan.currency), "Risk removed": money(plan.risk_removed, plan.currency),
      Required: plan.must?.join(", "), "Ruled out": plan.must_not?.join(", "),
    }),
    html("p", {}, plan.note), rerun);
}

// A list's rows for one unit, without the columns that name the unit.
function rowsCard(name, rows) {
  const list = data.lists[name];
  const columns = columnsOf(list).filter((column) => !["unit_id", "station"].includes(column.name));
  return card(list.title, table(columns, rows));
}

function outlookCard([outlook]) {
  return outlook && card(["Outlook", faint(`From the sample of ${outlook.counted_from}`)], facts({
    "Gas fault": outlook.p_2y == null ? "already there"
      : `${chance(outlook.p_1y)} within a year · ${chance(outlook.p_2y)} within two`,
    Drivers: outlook.drivers,
    "Paper's years left": outlook.paper_years_left_low >= MOST_PAPER_YEARS ? `${MOST_PAPER_YEARS} or more` : outlook.paper_years_left != null &&
      [figures(outlook.paper_years_left, 2), faint(` (${figures(outlook.paper_years_left_low, 2)} to ${figures(outlook.paper_years_left_high, 2)})`)],
  }));
}

function riskCard([risk], [job]) {
  return risk && card("Risk", facts({
    "CNAIM score": risk.cnaim_score == null ? faint("needs the unit's age") : listed(risk.cnaim_score.toFixed(1), risk.cnaim_band),
    "Major failure": risk.p_major_failure != null && [`${chance(risk.p_major_failure)} a year`, faint(" (an estimate)")],
    "Money at risk": risk.risk_per_year != null && `${money(risk.risk_per_year, risk.currency)} a year`,
    "Cost to replace": risk.replacement_cost != null && money(risk.replacement_cost, risk.currency),
    "In the plan": job && [`${capital(job.work)} in ${job.year}, for ${money(job.cost, risk.currency)}`, small(job.why)],
  }), risk.assumed && html("details", {}, html("summary", { class: "faint" }, "What was assumed"), small(risk.assumed)));
}

UNIT_CARDS.push(
  ({ work }) => work.length > 0 && rowsCard("work", descending(work, "priority")),
  ({ components }) => components.length > 1 && rowsCard("components", descending(components, "ranked")),
  ({ outlook, risk, plan }) => cards(outlookCard(outlook), riskCard(risk, plan)),
);
