"""Bring the tables up to their definitions."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("account_id", sa.Integer(), sa.Identity(always=False), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folded_name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=True),
        sa.Column("added_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.CheckConstraint("role IN ('viewer', 'engineer', 'admin')", name="known_role_763b2ac2"),
        sa.PrimaryKeyConstraint("account_id"),
        sa.UniqueConstraint("folded_name"),
        schema="thi_data",
    )
    op.create_table(
        "components",
        sa.Column("unit_key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("component", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("grade", sa.SmallInteger(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=True),
        sa.Column("last_tested_on", sa.Date(), nullable=True),
        sa.Column("type", sa.Text(), nullable=True),
        sa.Column("model", sa.Text(), nullable=True),
        sa.Column("fault", sa.Text(), nullable=True),
        sa.Column("gas_level", sa.SmallInteger(), nullable=True),
        sa.Column("ch4_ppm", sa.Double(), nullable=True),
        sa.Column("c2h6_ppm", sa.Double(), nullable=True),
        sa.Column("c2h4_ppm", sa.Double(), nullable=True),
        sa.Column("c2h2_ppm", sa.Double(), nullable=True),
        sa.Column("c2h4_c2h2_ratio", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("unit_key", "run_id", "component"),
        schema="thi_data",
    )
    op.create_index("components_by_run", "components", ["run_id"], unique=False, schema="thi_data")
    op.create_index(
        "sisters",
        "components",
        ["model"],
        unique=False,
        schema="thi_data",
        postgresql_where=sa.text("model IS NOT NULL"),
    )
    op.create_table(
        "findings",
        sa.Column("unit_key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("place", sa.SmallInteger(), autoincrement=False, nullable=False),
        sa.Column("floor", sa.SmallInteger(), nullable=False),
        sa.Column("measured_on", sa.Date(), nullable=True),
        sa.Column("value", sa.Double(), nullable=True),
        sa.Column("limit_value", sa.Double(), nullable=True),
        sa.Column("component", sa.Text(), nullable=False),
        sa.Column("measurement", sa.Text(), nullable=False),
        sa.Column("rule", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("unit_key", "run_id", "place"),
        schema="thi_data",
    )
    op.create_index("findings_by_run", "findings", ["run_id"], unique=False, schema="thi_data")
    op.create_table(
        "lifts",
        sa.Column("lift_id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("unit_key", sa.Integer(), nullable=False),
        sa.Column("component", sa.Text(), nullable=False),
        sa.Column("measurement", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("floor", sa.SmallInteger(), nullable=False),
        sa.Column("measured_on", sa.Date(), nullable=True),
        sa.Column("lifted_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("is_shown", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.PrimaryKeyConstraint("lift_id"),
        schema="thi_data",
    )
    op.create_index(op.f("ix_thi_data_lifts_unit_key"), "lifts", ["unit_key"], unique=False, schema="thi_data")
    op.create_table(
        "outlooks",
        sa.Column("unit_key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("p_gas_fault_1y", sa.Double(), nullable=True),
        sa.Column("p_gas_fault_2y", sa.Double(), nullable=True),
        sa.Column("paper_years", sa.Double(), nullable=True),
        sa.Column("paper_years_low", sa.Double(), nullable=True),
        sa.Column("paper_years_high", sa.Double(), nullable=True),
        sa.Column("dp_on", sa.Date(), nullable=True),
        sa.Column("counted_from", sa.Date(), nullable=False),
        sa.Column("model_id", sa.Integer(), nullable=True),
        sa.Column("drivers", sa.Text(), nullable=False),
        sa.CheckConstraint(
            "0 <= p_gas_fault_1y AND p_gas_fault_1y <= p_gas_fault_2y AND p_gas_fault_2y <= 1",
            name="two_years_include_one_0ab87c51",
        ),
        sa.PrimaryKeyConstraint("unit_key", "run_id"),
        schema="thi_data",
    )
    op.create_index(
        "outlooks_by_1y",
        "outlooks",
        [sa.literal_column("p_gas_fault_1y DESC NULLS LAST")],
        unique=False,
        schema="thi_data",
    )
    op.create_index(
        "outlooks_by_2y",
        "outlooks",
        [sa.literal_column("p_gas_fault_2y DESC NULLS LAST")],
        unique=False,
        schema="thi_data",
    )
    op.create_index("outlooks_by_2y_nulls_first", "outlooks", ["p_gas_fault_2y"], unique=False, schema="thi_data")
    op.create_index("outlooks_by_run", "outlooks", ["run_id"], unique=False, schema="thi_data")
    op.create_table(
        "plans",
        sa.Column("plan_id", sa.Integer(), sa.Identity(always=False), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("who", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("as_of", sa.Date(), nullable=False),
        sa.Column("years", sa.Integer(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("budget", sa.Double(), nullable=False),
        sa.Column("discount_rate", sa.Double(), nullable=False),
        sa.Column("cost", sa.Double(), nullable=False),
        sa.Column("risk_removed", sa.Double(), nullable=False),
        sa.Column("bound", sa.Double(), nullable=False),
        sa.Column("must", sa.ARRAY(sa.Text()), nullable=False),
        sa.Column("must_not", sa.ARRAY(sa.Text()), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("plan_id"),
        schema="thi_data",
    )
    op.create_table(
        "risk_basis",
        sa.Column("only_row", sa.Boolean(), server_default=sa.text("true"), nullable=False),
        sa.Column("year", sa.Integer(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("costs", sa.Text(), nullable=False),
        sa.Column("scale", sa.Double(), nullable=False),
        sa.CheckConstraint("only_row", name="one_row_d48b2764"),
        sa.PrimaryKeyConstraint("only_row"),
        schema="thi_data",
    )
    op.create_table(
        "risk_history",
        sa.Column("as_of", sa.Date(), autoincrement=False, nullable=False),
        sa.Column("grade", sa.SmallInteger(), autoincrement=False, nullable=False),
        sa.Column("units", sa.Integer(), nullable=False),
        sa.Column("major_failures_per_year", sa.Double(), nullable=False),
        sa.Column("risk_per_year", sa.Double(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("as_of", "grade"),
        schema="thi_data",
    )
    op.create_table(
        "risk_totals",
        sa.Column("in_service", sa.Boolean(), autoincrement=False, nullable=False),
        sa.Column("grade", sa.SmallInteger(), autoincrement=False, nullable=False),
        sa.Column("band", sa.SmallInteger(), autoincrement=False, nullable=False),
        sa.Column("criticality", sa.SmallInteger(), autoincrement=False, nullable=False),
        sa.Column("units", sa.Integer(), nullable=False),
        sa.Column("relative_risk", sa.Double(), nullable=False),
        sa.Column("risk_per_year", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("in_service", "grade", "band", "criticality"),
        schema="thi_data",
    )
    op.create_table(
        "risks",
        sa.Column("unit_key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("assumed", sa.BigInteger(), nullable=False),
        sa.Column("risk_per_year", sa.Double(), nullable=False),
        sa.Column("relative_risk", sa.Double(), nullable=False),
        sa.Column("replacement_cost", sa.Double(), nullable=False),
        sa.Column("financial", sa.Double(), nullable=False),
        sa.Column("safety", sa.Double(), nullable=False),
        sa.Column("environmental", sa.Double(), nullable=False),
        sa.Column("network", sa.Double(), nullable=False),
        sa.Column("least_score", sa.Double(), nullable=False),
        sa.Column("least_growth", sa.Double(), nullable=False),
        sa.Column("expected_life_years", sa.Double(), nullable=False),
        sa.Column("condition_factor", sa.Double(), nullable=False),
        sa.Column("collar", sa.Double(), nullable=False),
        sa.Column("reference_consequence", sa.Double(), nullable=False),
        sa.Column("age_years", sa.Double(), nullable=True),
        sa.Column("initial_score", sa.Double(), nullable=True),
        sa.Column("main_score", sa.Double(), nullable=True),
        sa.Column("main_growth", sa.Double(), nullable=True),
        sa.Column("tap_score", sa.Double(), nullable=True),
        sa.Column("tap_growth", sa.Double(), nullable=True),
        sa.Column("grade", sa.SmallInteger(), nullable=False),
        sa.Column("band", sa.SmallInteger(), nullable=False),
        sa.Column("criticality", sa.SmallInteger(), nullable=False),
        sa.Column("voltage_class", sa.SmallInteger(), nullable=False),
        sa.Column("in_service", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("unit_key", "run_id"),
        schema="thi_data",
    )
    op.create_index("risks_by_risk", "risks", ["risk_per_year"], unique=False, schema="thi_data")
    op.create_index(
        "risks_by_risk_nulls_last",
        "risks",
        [sa.literal_column("risk_per_year DESC NULLS LAST")],
        unique=False,
        schema="thi_data",
    )
    op.create_index("risks_by_run", "risks", ["run_id"], unique=False, schema="thi_data")
    op.create_table(
        "tasks",
        sa.Column("unit_key", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("priority", sa.Double(), nullable=False),
        sa.Column("since", sa.Date(), nullable=False),
        sa.Column("due_on", sa.Date(), nullable=False),
        sa.Column("ages_on", sa.Date(), nullable=True),
        sa.Column("urgency", sa.SmallInteger(), nullable=False),
        sa.Column("component", sa.Text(), nullable=False),
        sa.Column("task", sa.Text(), nullable=False),
        sa.Column("why", sa.Text(), nullable=False),
        sa.Column("tests", sa.Text(), nullable=True),
        sa.CheckConstraint(
            "task IN ('sample_gas', 'test_oil', 'test_furan', 'test_electrical', 'inspect', 'dry_oil', 'reclaim_oil', 'passivate_oil', 'inhibit_oil', 'review', 'confirm_in_service')",
            name="known_task_b77cf4d7",
        ),
        schema="thi_data",
    )
    op.create_index(
        "ageing_tasks",
        "tasks",
        ["ages_on"],
        unique=False,
        schema="thi_data",
        postgresql_where=sa.text("ages_on IS NOT NULL"),
    )
    op.create_index("tasks_by_due_date", "tasks", ["due_on"], unique=False, schema="thi_data")
    op.create_index("tasks_by_priority", "tasks", ["priority"], unique=False, schema="thi_data")
    op.create_index(
        "tasks_by_priority_nulls_last",
        "tasks",
        [sa.literal_column("priority DESC NULLS LAST")],
        unique=False,
        schema="thi_data",
    )
    op.create_index("tasks_by_run", "tasks", ["run_id"], unique=False, schema="thi_data")
    op.create_index("tasks_by_unit", "tasks", ["unit_key", "run_id"], unique=False, schema="thi_data")
    op.create_table(
        "unread",
        sa.Column("file_id", sa.Integer(), nullable=False),
        sa.Column("unit_key", sa.Integer(), nullable=False),
        sa.Column("named_key", sa.Integer(), nullable=True),
        sa.Column("component", sa.Text(), nullable=False),
        sa.Column("measurement", sa.Text(), nullable=False),
        sa.Column("raw_text", sa.Text(), nullable=False),
        sa.Column("why", sa.Text(), nullable=False),
        sa.Column("sampled_on", sa.Date(), nullable=True),
        sa.Column("value", sa.Double(), nullable=True),
        sa.Column("source_row", sa.Integer(), nullable=False),
        sa.Column("would_set", sa.SmallInteger(), nullable=False),
        sa.Column("loaded_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.CheckConstraint(
            "why IN ('over range', 'unreadable', 'impossible', 'placeholder', 'refused', 'no unit', 'out of scale', 'swapped')",
            name="known_why_db1d8da6",
        ),
        schema="thi_data",
    )
    op.create_index(op.f("ix_thi_data_unread_file_id"), "unread", ["file_id"], unique=False, schema="thi_data")
    op.create_index(op.f("ix_thi_data_unread_unit_key"), "unread", ["unit_key"], unique=False, schema="thi_data")
    op.create_table(
        "passes",
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=True),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.CheckConstraint(
            "kind IN ('session', 'token', 'password link', 'first link', 'demo link')", name="known_kind_14537589"
        ),
        sa.ForeignKeyConstraint(["account_id"], ["thi_data.accounts.account_id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("secret_hash"),
        schema="thi_data",
    )
    op.create_table(
        "plan_budgets",
        sa.Column("plan_id", sa.Integer(), nullable=False),
        sa.Column("budget", sa.Double(), autoincrement=False, nullable=False),
        sa.Column("risk_removed", sa.Double(), nullable=False),
        sa.Column("fleet_risk", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["plan_id"], ["thi_data.plans.plan_id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("plan_id", "budget"),
        schema="thi_data",
    )
    op.create_table(
        "plan_holds",
        sa.Column("plan_id", sa.Integer(), nullable=False),
        sa.Column("unit_key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("risk_per_year", sa.Double(), nullable=False),
        sa.Column("why", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["plan_id"], ["thi_data.plans.plan_id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("plan_id", "unit_key"),
        schema="thi_data",
    )
    op.create_table(
        "plan_units",
        sa.Column("plan_id", sa.Integer(), nullable=False),
        sa.Column("unit_key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("year", sa.Integer(), nullable=False),
        sa.Column("cost", sa.Double(), nullable=False),
        sa.Column("risk_removed", sa.Double(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("work", sa.Text(), nullable=False),
        sa.Column("why", sa.Text(), nullable=False),
        sa.CheckConstraint("action IN ('replace', 'refurbish', 'treat')", name="known_action_3689c0a2"),
        sa.ForeignKeyConstraint(["plan_id"], ["thi_data.plans.plan_id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("plan_id", "unit_key"),
        schema="thi_data",
    )
    op.create_table(
        "plan_years",
        sa.Column("plan_id", sa.Integer(), nullable=False),
        sa.Column("strategy", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("year", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("cost", sa.Double(), nullable=False),
        sa.Column("risk_removed", sa.Double(), nullable=False),
        sa.Column("fleet_risk", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["plan_id"], ["thi_data.plans.plan_id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("plan_id", "strategy", "year"),
        schema="thi_data",
    )
    op.drop_constraint(op.f("alert_events_event_check"), "alert_events", schema="thi_data", type_="check")
    op.create_check_constraint(
        "known_event_fc7874ae",
        "alert_events",
        "event IN ('opened', 'worsened', 'acknowledged', 'assigned', 'annotated', 'resolved')",
        schema="thi_data",
    )
    op.add_column("alert_sweep", sa.Column("as_of", sa.Date(), nullable=True), schema="thi_data")
    op.drop_constraint(op.f("alert_sweep_only_row_check"), "alert_sweep", schema="thi_data", type_="check")
    op.create_check_constraint("one_row_d48b2764", "alert_sweep", "only_row", schema="thi_data")
    op.drop_column("alert_sweep", "overdue_before", schema="thi_data")
    op.add_column("alerts", sa.Column("assigned_to", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("alerts", sa.Column("work_order", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("alerts", sa.Column("seen_at", sa.DateTime(timezone=True), nullable=True), schema="thi_data")
    op.add_column("alerts", sa.Column("awaits_after", sa.Date(), nullable=True), schema="thi_data")
    op.add_column(
        "alerts",
        sa.Column("component", sa.Text(), server_default=sa.text("'main tank'"), nullable=False),
        schema="thi_data",
    )
    op.add_column(
        "alerts", sa.Column("is_old", sa.Boolean(), server_default=sa.text("false"), nullable=False), schema="thi_data"
    )
    op.add_column("alerts", sa.Column("review_on", sa.Date(), nullable=True), schema="thi_data")
    op.create_index(
        "alerts_to_age",
        "alerts",
        ["review_on"],
        unique=False,
        schema="thi_data",
        postgresql_where=sa.text("resolved_at IS NULL"),
    )
    op.drop_constraint(op.f("alerts_kind_check"), "alerts", schema="thi_data", type_="check")
    op.drop_constraint(op.f("alerts_severity_check"), "alerts", schema="thi_data", type_="check")
    op.create_check_constraint(
        "known_kind_f66ff50c",
        "alerts",
        "kind IN ('high_risk', 'gassing', 'abnormal_result', 'unread_result', 'result_corrected', 'grade_worsened', 'possibly_high_risk', 'sample_overdue')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "known_severity_75ae5c52", "alerts", "severity IN ('low', 'medium', 'high', 'critical')", schema="thi_data"
    )
    op.add_column("arrivals", sa.Column("sha256", sa.Text(), nullable=True), schema="thi_data")
    op.add_column(
        "arrivals",
        sa.Column("is_gone", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        schema="thi_data",
    )
    op.create_index(op.f("ix_thi_data_arrivals_sha256"), "arrivals", ["sha256"], unique=False, schema="thi_data")
    op.add_column("decisions", sa.Column("component", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("decisions", sa.Column("task", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("decisions", sa.Column("alias_key", sa.Integer(), nullable=True), schema="thi_data")
    op.add_column(
        "decisions",
        sa.Column("seen_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        schema="thi_data",
    )
    op.drop_constraint(op.f("decisions_kind_check"), "decisions", schema="thi_data", type_="check")
    op.create_check_constraint(
        "component_fits_the_kind_bc93ee95",
        "decisions",
        "revoked_at IS NOT NULL OR CASE WHEN component IS NULL THEN kind <> 'replacement' ELSE kind NOT IN ('retirement', 'override') END",
        schema="thi_data",
        postgresql_not_valid=True,
    )
    op.create_check_constraint(
        "dates_in_range_d94f99a1",
        "decisions",
        "revoked_at IS NOT NULL OR effective_on >= '1900-01-01' AND greatest(effective_on, until) <= '2200-01-01'",
        schema="thi_data",
        postgresql_not_valid=True,
    )
    op.create_check_constraint(
        "grade_from_1_to_5_641d70eb",
        "decisions",
        "revoked_at IS NOT NULL OR grade BETWEEN 1 AND 5",
        schema="thi_data",
        postgresql_not_valid=True,
    )
    op.create_check_constraint(
        "known_kind_015af1a9",
        "decisions",
        "kind IN ('degassing', 'oil_change', 'rewind', 'clearance', 'replacement', 'exclusion', 'retirement', 'override', 'work', 'failure', 'alias')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "known_task_b77cf4d7",
        "decisions",
        "task IN ('sample_gas', 'test_oil', 'test_furan', 'test_electrical', 'inspect', 'dry_oil', 'reclaim_oil', 'passivate_oil', 'inhibit_oil', 'review', 'confirm_in_service')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "only_an_alias_has_a_second_unit_e8a354da",
        "decisions",
        "revoked_at IS NOT NULL OR (kind = 'alias') = (alias_key IS NOT NULL)",
        schema="thi_data",
        postgresql_not_valid=True,
    )
    op.create_check_constraint(
        "only_an_override_ends_and_not_before_it_starts_6e43963e",
        "decisions",
        "revoked_at IS NOT NULL OR until IS NULL OR kind = 'override' AND until >= effective_on",
        schema="thi_data",
        postgresql_not_valid=True,
    )
    op.create_check_constraint(
        "only_an_override_has_a_grade_520796fb",
        "decisions",
        "revoked_at IS NOT NULL OR (kind = 'override') = (grade IS NOT NULL)",
        schema="thi_data",
        postgresql_not_valid=True,
    )
    op.create_check_constraint(
        "only_work_has_a_task_89f3fc7e",
        "decisions",
        "revoked_at IS NOT NULL OR (kind = 'work') = (task IS NOT NULL)",
        schema="thi_data",
        postgresql_not_valid=True,
    )
    op.add_column("diagnostics", sa.Column("gas_urgency", sa.SmallInteger(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("triangle_on", sa.Date(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("pentagon_on", sa.Date(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("duval_triangle_4", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("duval_triangle_5", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("duval_pentagon_2", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("resistivity_class", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("relative_saturation_pct", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("water_in_paper_pct", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("dp_on", sa.Date(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("tap_changer_sampled_on", sa.Date(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("bushing_sampled_on", sa.Date(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("winding_sampled_on", sa.Date(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("leading_component", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("worst_finding_on", sa.Date(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("gassing_on", sa.Date(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("abnormal_on", sa.Date(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("abnormal", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("abnormal_panel", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("abnormal_component", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("abnormal_floor", sa.SmallInteger(), nullable=True), schema="thi_data")
    op.add_column("diagnostics", sa.Column("abnormal_severity", sa.SmallInteger(), nullable=True), schema="thi_data")
    op.add_column(
        "files", sa.Column("corrects", sa.Boolean(), server_default=sa.text("true"), nullable=False), schema="thi_data"
    )
    op.add_column("files", sa.Column("loaded_by", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("files", sa.Column("withdrawn_by", sa.Text(), nullable=True), schema="thi_data")
    op.drop_constraint(op.f("files_sha256_given_key"), "files", schema="thi_data", type_="unique")
    op.create_index("files_by_content", "files", ["sha256"], unique=False, schema="thi_data")
    op.create_index(
        "files_to_reread", "files", ["file_id"], unique=False, schema="thi_data", postgresql_where=sa.text("to_reread")
    )
    op.drop_constraint(op.f("files_status_check"), "files", schema="thi_data", type_="check")
    op.create_check_constraint(
        "known_status_5b8edc5a", "files", "status IN ('loaded', 'refused', 'withdrawn')", schema="thi_data"
    )
    op.add_column("issues", sa.Column("check_name", sa.Text(), nullable=True), schema="thi_data")
    op.drop_constraint(op.f("issues_scope_check"), "issues", schema="thi_data", type_="check")
    op.create_check_constraint(
        "known_scope_03112803", "issues", "scope IN ('file', 'row', 'value', 'unit')", schema="thi_data"
    )
    op.drop_constraint(op.f("models_kind_check"), "models", schema="thi_data", type_="check")
    op.drop_constraint(op.f("models_status_check"), "models", schema="thi_data", type_="check")
    op.create_check_constraint(
        "known_kind_ebf1d469", "models", "kind IN ('ageing', 'condition', 'imputer', 'outlook')", schema="thi_data"
    )
    op.create_check_constraint(
        "known_status_798e60f2", "models", "status IN ('active', 'retired', 'rejected')", schema="thi_data"
    )
    op.add_column("nameplates", sa.Column("named_key", sa.Integer(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("rated_mva", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("secondary_kv", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("circuit", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("preservation", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("paper_type", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("inhibited", sa.Boolean(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("tap_changer_type", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("tap_changer_model", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("tap_changer_shares_oil", sa.Boolean(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("replacement_cost", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("dual_secondary", sa.Boolean(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("indoor", sa.Boolean(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("coast_km", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("altitude_m", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("corrosion_category", sa.SmallInteger(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("peak_load_pct", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("has_tap_changer", sa.Boolean(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("tap_year_built", sa.SmallInteger(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("taps_per_day", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("tank_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("cooler_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("bushing_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("kiosk_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("cable_box_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("tap_exterior_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("tap_interior_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("tap_drive_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("tap_contact_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("tap_braid_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("temperature_reading", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("discharge_activity", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("reliability_factor", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("reliability_collar", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("tap_discharge_activity", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("tap_reliability_factor", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("tap_reliability_collar", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("access", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("type_risk", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("location_risk", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("watercourse_m", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("bunded", sa.Boolean(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("load_at_risk_mva", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("network_secure", sa.Boolean(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("customers", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("kva_per_customer", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("nameplates", sa.Column("customer_sensitivity", sa.Double(), nullable=True), schema="thi_data")
    op.add_column(
        "outbox",
        sa.Column("failed_rounds", sa.Integer(), server_default=sa.text("0"), nullable=False),
        schema="thi_data",
    )
    op.add_column("outbox", sa.Column("retry_at", sa.DateTime(timezone=True), nullable=True), schema="thi_data")
    op.add_column("outbox", sa.Column("error", sa.Text(), nullable=True), schema="thi_data")
    op.drop_constraint(op.f("published_only_row_check"), "published", schema="thi_data", type_="check")
    op.create_check_constraint("one_row_d48b2764", "published", "only_row", schema="thi_data")
    op.drop_constraint(op.f("runs_status_check"), "runs", schema="thi_data", type_="check")
    op.create_check_constraint(
        "known_status_2c658299", "runs", "status IN ('running', 'published', 'finished', 'failed')", schema="thi_data"
    )
    op.add_column("samples", sa.Column("named_key", sa.Integer(), nullable=True), schema="thi_data")
    op.add_column(
        "samples",
        sa.Column("component", sa.Text(), server_default=sa.text("'main tank'"), nullable=False),
        schema="thi_data",
    )
    op.add_column(
        "samples", sa.Column("series", sa.Text(), server_default=sa.text("''"), nullable=False), schema="thi_data"
    )
    op.add_column("samples", sa.Column("o2_n2_ratio", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("samples", sa.Column("corrosive_sulphur_verdict", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("samples", sa.Column("passivator_ppm", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("samples", sa.Column("pcb_ppm", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("samples", sa.Column("resistivity_gohm_m", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("samples", sa.Column("dp", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("samples", sa.Column("electrical_value", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("samples", sa.Column("excluded_by", sa.Integer(), nullable=True), schema="thi_data")
    op.drop_index(
        op.f("current_sample"), table_name="samples", schema="thi_data", postgresql_where="(superseded_at IS NULL)"
    )
    op.create_index(
        "current_sample",
        "samples",
        ["unit_key", "sampled_on", "component", "series"],
        unique=True,
        schema="thi_data",
        postgresql_where=sa.text("superseded_at IS NULL"),
    )
    op.drop_constraint(op.f("finite_values"), "samples", schema="thi_data", type_="check")
    op.create_check_constraint(
        "finite_values_cf2e957e",
        "samples",
        "greatest(h2_ppm, ch4_ppm, c2h6_ppm, c2h4_ppm, c2h2_ppm, co_ppm, co2_ppm, o2_ppm, n2_ppm, tdcg_ppm, tdcg_rate_ppm_day, o2_n2_ratio, water_ppm, acidity_mgkoh_g, bdv_kv, bdv_iec60156_kv, bdv_d877_kv, bdv_d1816_1mm_kv, bdv_d1816_2mm_kv, df_pct, df_25c_pct, df_90c_pct, df_100c_pct, ift_mn_m, colour, inhibitor_pct, dbds_ppm, corrosive_sulphur_verdict, passivator_ppm, pcb_ppm, resistivity_gohm_m, dp, furan_ppm, insulation_resistance_mohm, polarisation_index, winding_pf_pct, excitation_deviation_pct, impedance_deviation_pct, turns_ratio_deviation_pct, bushing_ct_resistance_mohm, sfra_r_low, sfra_r_mid, sfra_r_high, sfra_verdict, partial_discharge_verdict, angular_displacement_verdict, coil_displacement_verdict, winding_insulation_verdict, insulator_damage_verdict, degradation_verdict, age_years, oil_temperature_c, ageing_grade, ageing_index, condition_grade, electrical_value) < 'Infinity'",
        schema="thi_data",
    )
    op.add_column("scores", sa.Column("gas_due_on", sa.Date(), nullable=True), schema="thi_data")
    op.add_column("scores", sa.Column("gas_overdue_on", sa.Date(), nullable=True), schema="thi_data")
    op.add_column("scores", sa.Column("last_seen_on", sa.Date(), nullable=True), schema="thi_data")
    op.add_column("scores", sa.Column("settling_test", sa.Text(), nullable=True), schema="thi_data")
    op.drop_index(op.f("scores_by_last_gas"), table_name="scores", schema="thi_data")
    op.create_index("scores_by_last_seen", "scores", ["last_seen_on"], unique=False, schema="thi_data")
    op.create_index("scores_by_overdue_date", "scores", ["gas_overdue_on"], unique=False, schema="thi_data")
    op.create_index("scores_by_risk", "scores", ["p_high_risk"], unique=False, schema="thi_data")
    op.create_index(
        "scores_by_risk_nulls_last",
        "scores",
        [sa.literal_column("p_high_risk DESC NULLS LAST")],
        unique=False,
        schema="thi_data",
    )
    op.drop_constraint(op.f("grade_respects_its_floor"), "scores", schema="thi_data", type_="check")
    op.drop_constraint(op.f("probabilities_sum_to_one"), "scores", schema="thi_data", type_="check")
    op.create_check_constraint(
        "grade_respects_its_floor_587f51db", "scores", "computed_grade >= limits_grade", schema="thi_data"
    )
    op.create_check_constraint(
        "probabilities_sum_to_one_ca44f063",
        "scores",
        "abs(p_very_good + p_good + p_moderate + p_bad + p_very_bad - 1) < 1e-9",
        schema="thi_data",
    )
    op.add_column("units", sa.Column("rated_mva", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("secondary_kv", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("circuit", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("preservation", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("paper_type", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("inhibited", sa.Boolean(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("tap_changer_type", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("tap_changer_model", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("tap_changer_shares_oil", sa.Boolean(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("replacement_cost", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("dual_secondary", sa.Boolean(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("indoor", sa.Boolean(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("coast_km", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("altitude_m", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("corrosion_category", sa.SmallInteger(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("peak_load_pct", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("has_tap_changer", sa.Boolean(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("tap_year_built", sa.SmallInteger(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("taps_per_day", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("tank_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("cooler_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("bushing_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("kiosk_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("cable_box_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("tap_exterior_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("tap_interior_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("tap_drive_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("tap_contact_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("tap_braid_condition", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("temperature_reading", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("discharge_activity", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("reliability_factor", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("reliability_collar", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("tap_discharge_activity", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("tap_reliability_factor", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("tap_reliability_collar", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("access", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("type_risk", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("location_risk", sa.Text(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("watercourse_m", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("bunded", sa.Boolean(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("load_at_risk_mva", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("network_secure", sa.Boolean(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("customers", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("kva_per_customer", sa.Double(), nullable=True), schema="thi_data")
    op.add_column("units", sa.Column("customer_sensitivity", sa.Double(), nullable=True), schema="thi_data")
    op.add_column(
        "units",
        sa.Column("in_service_given", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        schema="thi_data",
    )
    op.add_column("units", sa.Column("alias_of", sa.Integer(), nullable=True), schema="thi_data")
    op.drop_constraint(op.f("units_fluid_check"), "units", schema="thi_data", type_="check")
    op.create_check_constraint(
        "known_access_8e25a7fa", "units", "access IN ('normal', 'confined', 'underground')", schema="thi_data"
    )
    op.create_check_constraint(
        "known_bushing_condition_d3b9b603",
        "units",
        "bushing_condition IN ('none', 'minor', 'slight', 'some', 'substantial')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "known_cable_box_condition_364b0d89",
        "units",
        "cable_box_condition IN ('none', 'minor', 'slight', 'some', 'substantial')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "known_cooler_condition_51b7b3de",
        "units",
        "cooler_condition IN ('none', 'minor', 'slight', 'some', 'substantial')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "known_discharge_activity_4cec6c0d",
        "units",
        "discharge_activity IN ('low', 'medium', 'high unconfirmed', 'high confirmed')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "known_fluid_d1bfe280",
        "units",
        "fluid IN ('synthetic', 'sunflower', 'soybean', 'ester', 'silicone', 'other', 'mineral')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "known_kiosk_condition_cc4d9de8",
        "units",
        "kiosk_condition IN ('none', 'minor', 'slight', 'some', 'substantial')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "known_location_risk_a62e2dea", "units", "location_risk IN ('low', 'medium', 'high')", schema="thi_data"
    )
    op.create_check_constraint(
        "known_paper_type_12181140", "units", "paper_type IN ('kraft', 'upgraded', 'aramid')", schema="thi_data"
    )
    op.create_check_constraint(
        "known_preservation_38e48d12", "units", "preservation IN ('sealed', 'breathing')", schema="thi_data"
    )
    op.create_check_constraint(
        "known_tank_condition_38480848",
        "units",
        "tank_condition IN ('none', 'minor', 'slight', 'some', 'substantial')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "known_tap_braid_condition_db068f18",
        "units",
        "tap_braid_condition IN ('none', 'minor', 'slight', 'some', 'substantial')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "known_tap_changer_type_567c1d21",
        "units",
        "tap_changer_type IN ('vacuum', 'non-diverter', 'selector', 'resistive', 'diverter')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "known_tap_contact_condition_ac0ef284",
        "units",
        "tap_contact_condition IN ('none', 'minor', 'slight', 'some', 'substantial')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "known_tap_discharge_activity_9a3ea2a5",
        "units",
        "tap_discharge_activity IN ('low', 'medium', 'high unconfirmed', 'high confirmed')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "known_tap_drive_condition_38c60a22",
        "units",
        "tap_drive_condition IN ('none', 'minor', 'slight', 'some', 'substantial')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "known_tap_exterior_condition_6bd16054",
        "units",
        "tap_exterior_condition IN ('none', 'minor', 'slight', 'some', 'substantial')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "known_tap_interior_condition_b192b719",
        "units",
        "tap_interior_condition IN ('none', 'minor', 'slight', 'some', 'substantial')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "known_temperature_reading_d4142d64",
        "units",
        "temperature_reading IN ('normal', 'moderately high', 'very high')",
        schema="thi_data",
    )
    op.create_check_constraint(
        "known_type_risk_f9815f9b", "units", "type_risk IN ('low', 'medium', 'high')", schema="thi_data"
    )
