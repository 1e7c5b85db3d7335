"""The lists of the workbench, the report and the workbook. Each is declared here once, and shown by all three."""

from thi_platform.alerts.kinds import KINDS, SEVERITIES
from thi_platform.domain.components import ComponentKind
from thi_platform.domain.decisions import DECISION_KINDS
from thi_platform.domain.grades import GRADES, MODERATE
from thi_platform.domain.tasks import Task
from thi_platform.store.paging import NONE, Column, Filter, Listing

CHANGE_DAYS = 30
# A smaller rise of the index is a sample like the last.
_NOTABLE_RISE = 0.01

_UNIT, _STATION = Column("unit_id", "Unit", "unit"), Column("station", "Station")
_SERIAL = Column("serial_number", "Serial number", on_page=False)
_GRADE = Column("grade", "Grade", "grade", sorted_by="graded_index")
_BY_STATION = Filter("station", "Station")
_BY_GRADE = Filter("grade", "Grade", (*map(str, reversed(GRADES)), NONE))
_BY_EVIDENCE = Filter("evidence", "Evidence", ("complete", "partial", "stale", "insufficient"))
_IN_SERVICE = {"in service": "in_service", "out of service": "NOT in_service"}
_SEEN = {"not acknowledged": "acknowledged_at IS NULL", "acknowledged": "acknowledged_at IS NOT NULL"}
_BY_SERVICE = Filter("service", "Service", tuple(_IN_SERVICE), "in service", _IN_SERVICE)
_SERVICE = "CASE WHEN {}.in_service THEN 'in service' ELSE 'out of service' END AS service"
_GRADED_INDEX = "CASE WHEN h.grade IS NOT NULL THEN h.health_index END AS graded_index"


def _of_unit(view: str, name: str) -> str:
    """A subquery, which unlike a join costs nothing in a count, and is run only for the rows that are shown."""
    return f"(SELECT {name} FROM thi.{view} WHERE unit_id = h.unit_id)"


_SERIAL_NUMBER = f"{_of_unit('units', 'serial_number')} AS serial_number"

units = Listing(
    "units",
    "Fleet",
    f"""SELECT h.*, {_GRADED_INDEX}, u.serial_number, u.fluid,
            CASE WHEN h.grade IS NOT NULL THEN p_high_risk END AS graded_risk,
            {_SERVICE.format("h")},
            {_of_unit("unit_diagnostics", "duval_triangle")} AS fault,
            ARRAY(SELECT kind FROM thi_data.alerts WHERE unit_key = u.unit_key AND resolved_at IS NULL
                  ORDER BY priority DESC) AS alerts,
            (SELECT max(priority) FROM thi_data.alerts WHERE unit_key = u.unit_key AND resolved_at IS NULL) AS pressing
        FROM thi.fleet_health h JOIN thi_data.units u USING (unit_id)""",
    (
        _UNIT,
        _SERIAL,
        _STATION,
        _GRADE,
        Column("graded_index", "Index", "number"),
        Column("graded_risk", "P(4 or 5)", "percent"),
        Column("fault", "Duval"),
        Column("reason", "Why", "prose"),
        Column("alerts", "Alerts", "words", sorted_by="pressing"),
        Column("last_sampled_on", "Sampled", "date"),
        Column("action", "What to do", "prose", on_page=False),
        Column("computed_grade", "Computed grade", "grade", on_page=False),
        Column("evidence", "Evidence", on_page=False),
        Column("service", "Service", on_page=False),
        Column("maker", "Maker", on_page=False),
        Column("year_built", "Built", "year", on_page=False),
        Column("rated_kv", "Rated kV", "number", on_page=False),
        Column("criticality", "Criticality", "integer", on_page=False),
    ),
    ("-health_index", "unit_id"),
    (
        _BY_GRADE,
        _BY_STATION,
        Filter("fault", "Fault type", ("PD", "D1", "D2", "DT", "T1", "T2", "T3")),
        _BY_EVIDENCE,
        _BY_SERVICE,
    ),
    ("unit_id", "serial_number", "station", "maker", "reason"),
)

alerts = Listing(
    "alerts",
    "Alerts",
    f"""SELECT h.*, {_SERIAL_NUMBER},
            CASE WHEN acknowledged_at IS NULL THEN 'not acknowledged' ELSE 'acknowledged' END AS seen
        FROM thi.open_alerts h""",
    (
        _UNIT,
        _SERIAL,
        Column("station", "Station", on_page=False),
        Column("grade", "Grade", "grade", on_page=False),
        Column("severity", "Severity", "word", sorted_by="priority"),
        Column("kind", "Kind", "word", on_page=False),
        Column("component", "Component", on_page=False),
        Column("message", "What is wrong", "prose"),
        Column("action", "What to do", "prose", on_page=False),
        Column("evidence_on", "Evidence", "date"),
        Column("due_on", "Due", "date"),
        Column("acknowledged_by", "Acknowledged by"),
        Column("assigned_to", "Assigned to", on_page=False),
        Column("work_order", "Work order", on_page=False),
        Column("alert_id", "Alert", "integer", on_page=False),
    ),
    ("-priority", "alert_id"),
    (
        Filter("kind", "Kind", KINDS),
        Filter("severity", "Severity", SEVERITIES[::-1]),
        _BY_STATION,
        Filter("seen", "Acknowledged", tuple(_SEEN), conditions=_SEEN),
        Filter("assigned_to", "Assigned to"),
    ),
    ("unit_id", "serial_number", "station", "message", "assigned_to", "work_order"),
)

# A unit of grade 5 has no worse grade to go to, so a rise of its index or a worsened alert is news too.
_WAY = f"""CASE
    WHEN cause = 'first result' THEN CASE WHEN h.grade >= {MODERATE} THEN 'new' END
    WHEN h.grade IS DISTINCT FROM previous_grade THEN
        CASE WHEN h.grade > coalesce(previous_grade, {MODERATE - 1}) THEN 'worse'
             WHEN h.grade < previous_grade THEN 'better' WHEN h.grade IS NULL THEN 'not graded' ELSE 'new' END
    WHEN h.grade < {MODERATE} OR cause NOT IN ('new data', 'correction') THEN NULL
    WHEN h.health_index - {_NOTABLE_RISE} >= (
        SELECT health_index FROM thi_data.history WHERE unit_key = h.unit_key AND run_id < h.run_id
        ORDER BY run_id DESC LIMIT 1)
      OR EXISTS (
        SELECT FROM thi_data.alerts JOIN thi_data.alert_events e USING (alert_id)
        WHERE unit_key = h.unit_key AND e.run_id = h.run_id AND event IN ('opened', 'worsened'))
    THEN 'worse' END"""

changes = Listing(
    "changes",
    "What changed",
    f"""SELECT *, way IN ('worse', 'new') AND grade >= {MODERATE} AS is_bad_news,
            {_of_unit("fleet_health", "evidence")} IN ('complete', 'partial') AS is_recent,
            {_of_unit("fleet_health", "in_service")} AS in_service
        FROM (
            SELECT unit_id, serial_number, station, h.run_id, r.as_of, h.grade, previous_grade, health_index,
                {_GRADED_INDEX}, cause, reason, last_sampled_on, {_WAY} AS way
            FROM thi_data.history h JOIN thi_data.runs r USING (run_id) JOIN thi_data.units USING (unit_key)
            WHERE listed AND h.run_id = ANY(ARRAY(
                SELECT r.run_id FROM thi_data.runs r, thi_data.published p
                WHERE r.run_id <= p.run_id AND r.as_of >= p.as_of - {CHANGE_DAYS}))
        ) h WHERE way IS NOT NULL""",
    (
        _UNIT,
        _SERIAL,
        _STATION,
        Column("as_of", "As of", "date"),
        Column("previous_grade", "Grade before", "grade", on_page=False),
        _GRADE,
        Column("way", "Change", "word"),
        Column("cause", "Cause", "word"),
        Column("reason", "Why", "prose"),
        Column("last_sampled_on", "Sampled", "date"),
    ),
    ("-in_service", "-is_bad_news", "-is_recent", "-run_id", "-health_index", "unit_id"),
    (Filter("way", "Change", ("worse", "new", "better", "not graded")), Filter("cause", "Cause"), _BY_STATION),
)

_DUE = """CASE WHEN due_on < p.as_of THEN 'late' WHEN due_on <= p.as_of + 30 THEN 'within 30 days'
    WHEN due_on <= p.as_of + 90 THEN 'in 31 to 90 days' ELSE 'later' END"""
_URGENCIES = ("routine", *SEVERITIES)

work = Listing(
    "work",
    "Work list",
    f"""SELECT h.*, {_SERIAL_NUMBER}, {_DUE} AS due,
            (ARRAY{list(_URGENCIES)})[least(floor(priority)::integer + 1, {len(_URGENCIES)})] AS urgency
        FROM thi.work_list h, (SELECT (SELECT as_of FROM thi_data.published)) p""",
    (
        _UNIT,
        _SERIAL,
        _STATION,
        Column("task", "Task", "word"),
        Column("component", "Component", on_page=False),
        Column("tests", "Tests", on_page=False),
        Column("urgency", "Urgency", "word", sorted_by="priority"),
        Column("due_on", "Due", "date"),
        Column("why", "Why", "prose"),
    ),
    ("-priority", "due_on", "unit_id", "component", "task"),
    (
        Filter("due", "Due", ("late", "within 30 days", "in 31 to 90 days", "later")),
        Filter("task", "Task", tuple(map(str, Task))),
        Filter("urgency", "Urgency", _URGENCIES[::-1]),
        _BY_STATION,
    ),
)

components = Listing(
    "components",
    "Components",
    f"""SELECT h.*, coalesce(h.grade, 0) AS ranked, f.station, f.in_service, {_SERVICE.format("f")}, {_SERIAL_NUMBER}
        FROM thi.component_health h JOIN thi.fleet_health f USING (unit_id)""",
    (
        _UNIT,
        _SERIAL,
        _STATION,
        Column("component", "Component"),
        Column("grade", "Grade", "grade"),
        Column("reason", "Why", "prose"),
        Column("action", "What to do", "prose", on_page=False),
        Column("last_tested_on", "Tested", "date"),
        Column("service", "Service", on_page=False),
    ),
    ("-ranked", "-last_tested_on", "unit_id", "component"),
    (Filter("kind", "Kind", tuple(map(str, ComponentKind))), _BY_GRADE, _BY_STATION, _BY_SERVICE),
)

plan = Listing(
    "plan",
    "Replacement plan",
    f"SELECT h.*, {_SERIAL_NUMBER} FROM thi.replacement_plan h",
    (
        _UNIT,
        _SERIAL,
        _STATION,
        Column("year", "Year", "year"),
        Column("action", "Action", "word"),
        Column("work", "Work", on_page=False),
        Column("cost", "Cost", "money"),
        Column("risk_removed", "Risk removed", "money"),
        Column("why", "Why", "prose"),
    ),
    ("year", "-risk_removed", "unit_id"),
    (Filter("year", "Year"), Filter("action", "Action"), _BY_STATION),
)

_TESTED = ("gas", "oil", "furan")
gaps = Listing(
    "gaps",
    "Gaps in the data",
    f"""SELECT unit_id, station, grade, health_index, {_GRADED_INDEX}, evidence, next_test AS test, {_SERIAL_NUMBER},
            {", ".join(f"{_of_unit('unit_diagnostics', f'{panel}_sampled_on')} AS {panel}_on" for panel in _TESTED)},
            ARRAY(SELECT measurement FROM thi.unit_inputs WHERE unit_id = h.unit_id AND source = 'imputed') AS imputed
        FROM thi.fleet_health h WHERE in_service AND evidence <> 'complete'""",
    (
        _UNIT,
        _SERIAL,
        _STATION,
        _GRADE,
        Column("evidence", "Evidence", "word"),
        Column("test", "Test next", "word"),
        *(Column(f"{panel}_on", f"Last {panel}", "date") for panel in _TESTED),
        Column("imputed", "Imputed", "words"),
    ),
    ("-health_index", "unit_id"),
    (_BY_EVIDENCE, Filter("test", "Next test"), _BY_STATION),
)

decisions = Listing(
    "decisions",
    "Decisions",
    "SELECT h.*, u.serial_number, u.station FROM thi.decisions h JOIN thi_data.units u USING (unit_id)",
    (
        _UNIT,
        Column("effective_on", "Date", "date"),
        Column("kind", "Decision", "word"),
        Column("component", "Component", on_page=False),
        Column("grade", "Grade", "grade", on_page=False),
        Column("until", "Until", "date", on_page=False),
        Column("state", "State", "word"),
        Column("who", "By"),
        Column("why", "Why", "prose"),
        Column("decision_id", "Number", "integer", on_page=False),
    ),
    ("-decision_id",),
    (Filter("kind", "Decision", DECISION_KINDS), Filter("state", "State"), Filter("who", "By")),
    ("unit_id", "serial_number", "station", "who", "why"),
)

to_grade = Listing(
    "to_grade",
    "Units to grade",
    "SELECT h.*, u.serial_number, u.station FROM thi.units_to_grade h JOIN thi_data.units u USING (unit_id)",
    (
        _UNIT,
        _STATION,
        Column("last_sampled_on", "Sample", "date"),
        Column("ageing_grade", "Model's grade", "grade"),
        Column("label_value", "Doubt", "number"),
        Column("unfamiliar_inputs", "Unfamiliar inputs", "prose"),
    ),
    ("-label_value", "unit_id"),
    (_BY_STATION,),
)

files = Listing(
    "files",
    "Files",
    """SELECT file_id, name, status, error, rows, accepted, merged, skipped, refused, loaded_at::date AS loaded_on,
        loaded_by, withdrawn_by FROM thi.source_files""",
    (
        Column("file_id", "Number", "integer"),
        Column("name", "File"),
        Column("loaded_on", "Loaded", "date"),
        Column("status", "Status", "word"),
        *(Column(name, name.capitalize(), "integer") for name in ("rows", "accepted", "merged", "skipped", "refused")),
        Column("error", "Why refused", "prose"),
    ),
    ("-file_id",),
    (Filter("status", "Status", ("loaded", "refused", "withdrawn")),),
    ("name",),
)

issues = Listing(
    "issues",
    "Data issues",
    "SELECT file_id, source_file, source_row, source_column, scope, unit_id, raw_text, cause FROM thi.data_issues",
    (
        Column("source_file", "File"),
        Column("source_row", "Row", "integer"),
        Column("source_column", "Column"),
        _UNIT,
        Column("raw_text", "Text"),
        Column("cause", "What is wrong", "prose"),
    ),
    ("-file_id", "source_row", "source_column", "cause"),
    (Filter("source_file", "File"), Filter("scope", "Scope", ("file", "row", "value", "unit"))),
    ("unit_id", "source_file", "cause"),
)

OF_A_UNIT = (alerts, work, units, components, plan, decisions)
"""Those whose rows are on a unit's page."""
REPORTED = (*OF_A_UNIT, changes, gaps)
"""Those that the offline report holds too."""
EXPORTED = (units, components, alerts, work, plan)
LISTINGS = {listing.name: listing for listing in (*REPORTED, to_grade, files, issues)}
