import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.components.sheets import fleet_of, readings, sheet
from tests.intake.lab import account, xlsx
from thi_platform.domain.electrical import Place
from thi_platform.domain.measurements import in_panel
from thi_platform.errors import ThiError
from thi_platform.intake.components import component_named
from thi_platform.intake.places import said_by

PF, CAP, RATIO, OHMS = "power factor; ", "capacitance; ", "turns ratio; ", "winding resistance; "


@pytest.mark.parametrize(
    ("text", "component"),
    [
        ("LTC", "tap changer"),
        ("On-load tap changer", "tap changer"),
        ("PTR OLTC", "tap changer"),
        ("DIV", "diverter"),
        ("OLTC diverter phase B", "diverter B"),
        ("Sel Sw", "selector"),
        ("Conmutador", "tap changer"),
        ("Bushing H2", "bushing H2"),
        ("X1 bushing", "bushing X1"),
        ("HV bushing R phase", "bushing HV R"),
        ("Bushing CT", None),
        ("OCB TANK 1", None),
        ("Reactor", None),
    ],
)
def test_components_are_known_by_their_usual_names(text, component):
    assert component_named(text) == component


def test_a_tap_changers_row_is_its_own_sample_and_leaves_the_nameplate_alone(tmp_path):
    content = sheet(
        "component,tap_changer_type,Model,Manufacturer,rated_kv,Serial No,H2,C2H2",
        "main tank,,KTR,Acme,400,S1,10,0",
        "diverter,resistive,UZE,Tapco,15,S2,900,3000",
        "selector,selector,UZE,Tapco,15,S3,20,4",
    )
    fleet = fleet_of(tmp_path, content)
    assert fleet.values["c2h2_ppm"].tolist() == [0]
    assert fleet.others.set_index("component")["c2h2_ppm"].to_dict() == {"diverter": 3000, "selector": 4}
    named = ["maker", "rated_kv", "serial_number", "tap_changer_type", "tap_changer_model"]
    assert fleet.units.loc[0, named].tolist() == ["Acme", 400, "S1", "resistive", "UZE"]


def test_a_known_model_gives_the_type(tmp_path):
    fleet = fleet_of(tmp_path, sheet("Compartment,Model,C2H2", "LTC,RMV II,3"))
    assert fleet.units.loc[0, "tap_changer_type"] == "vacuum"


def test_a_plain_type_column_may_give_the_tap_changers(tmp_path):
    fleet = fleet_of(tmp_path, sheet("Compartment,Type,C2H2", "Main tank,,0", "LTC,Vacuum,3"))
    assert fleet.units.loc[0, "tap_changer_type"] == "vacuum"


def test_an_unknown_component_is_not_taken_for_the_main_tank(tmp_path):
    assert account(tmp_path, sheet("component,C2H2", "main tank,400", "gizmo,0")).refused == 1


def test_a_laboratory_systems_component_is_still_the_gas(tmp_path):
    fleet = fleet_of(tmp_path, sheet("Component,Result", "H2,12", "Acetylene,3"))
    assert (fleet.values["h2_ppm"].tolist(), len(fleet.others)) == ([12], 0)


def test_a_sheet_or_a_profile_may_name_the_component(tmp_path):
    rows = [["Transformer", "Date", "C2H2"], ["T", "2026-03-01", 700]]
    assert fleet_of(tmp_path, xlsx({"Main": rows, "LTC": rows})).others["component"].tolist() == ["tap changer"]
    fleet = fleet_of(tmp_path, sheet("C2H2", "700"), profile='component = "diverter"')
    assert (fleet.others["component"].tolist(), fleet.values) == (["diverter"], {})


def test_a_bushings_gas_is_not_the_main_tanks(tmp_path):
    fleet = fleet_of(tmp_path, sheet("Bushing,H2,CH4,C2H2", "H2,500,10,0"))
    assert (fleet.others["component"].tolist(), fleet.others["h2_ppm"].tolist()) == (["bushing H2"], [500])


SHEETS = {
    "winding modes": (
        sheet("Winding,Test kV,PF (%),Cap (pF)", "CH,10,2.4,3800", "CH+CHL,10,1.1,9000", "ICL,5,0.3,"),
        "",
        {
            ("winding", PF + "mode CH; kv 10"): 2.4,
            ("winding", CAP + "mode CH; kv 10"): 3800,
            ("winding", PF + "mode CL; kv 5"): 0.3,
        },
    ),
    "power factor beside capacitance": (
        sheet("power_factor_percent,capacitance_pf", "1.7,3120.4"),
        "",
        {("winding", "power factor"): 1.7, ("winding", "capacitance"): 3120.4},
    ),
    "a bushing column": (
        sheet("Bushing,Type,Serial No,tan δ (%),Nameplate tan δ (%),C (nF)", "1U,OIP,77,0.4,0.3,0.41"),
        "",
        {
            ("bushing 1U", PF + "mode C1; serial 77; made OIP"): 0.4,
            ("bushing 1U", PF + "mode C1; serial 77; made OIP; role reference"): 0.3,
            ("bushing 1U", CAP + "mode C1; serial 77; made OIP"): 410,
        },
    ),
    "bushings in the header": (
        sheet("C1 H1 %,H2 C1 (pF),C2 X0 %,H3 hot collar (W)", "0.3,410,0.5,0.04"),
        "",
        {
            ("bushing H1", PF + "mode C1"): 0.3,
            ("bushing H2", CAP + "mode C1"): 410,
            ("bushing X0", PF + "mode C2"): 0.5,
            ("bushing H3", "hot collar"): 0.04,
        },
    ),
    "H2 is a bushing among bushings": (
        sheet("H1,H2,H3", "0.3,0.4,"),
        'test = "power factor"',
        {("bushing H1", PF + "mode C1"): 0.3, ("bushing H2", PF + "mode C1"): 0.4},
    ),
    "watts and milliamps": (
        sheet("Mode,kV,mA,Watts", "CHL,10,10,0.45"),
        "",
        {("winding", PF + "mode CHL; kv 10"): 0.45},
    ),
    "the maker's correction": (
        sheet("Mode,PF %,Corr Factor,PF @ 20°C (%)", "CH,0.8,0.5,", "CL,0.8,0.5,0.41"),
        "",
        {("winding", PF + "mode CH"): 0.4, ("winding", PF + "mode CL"): 0.41},
    ),
    "taps and phases in the header": (
        sheet("Tap 1 R,Tap 1 S,17 T,C2", "9.1,9.2,,9.4"),
        'test = "turns ratio"',
        {
            ("winding", RATIO + "tap 1; phase R"): 9.1,
            ("winding", RATIO + "tap 1; phase S"): 9.2,
            ("winding", RATIO + "tap 2; phase C"): 9.4,
        },
    ),
    "phases across and taps down": (
        sheet("Tap,Calculated ratio,Phase A,Phase B", "16L,9,9.01,9.02"),
        "",
        {
            ("winding", RATIO + "tap 16L; role reference"): 9,
            ("winding", RATIO + "tap 16L; phase A"): 9.01,
            ("winding", RATIO + "tap 16L; phase B"): 9.02,
        },
    ),
    "two rows of headers": (
        "Unit,Date,Tap 1,,Tap 2,\n,,U-N,V-N,U-N,V-N\nT,2026-03-01,1.5,1.6,1.7,\n",
        'test = "resistance"',
        {
            ("winding", OHMS + "tap 1; phase U-N"): 1.5,
            ("winding", OHMS + "tap 1; phase V-N"): 1.6,
            ("winding", OHMS + "tap 2; phase U-N"): 1.7,
        },
    ),
    "terminals": (
        sheet("Tap,H1-H2 (mΩ),X1-X0 (mΩ)", "3,298.2,4.1 Ω"),
        'test = "winding resistance"',
        {
            ("winding", OHMS + "winding HV; tap 3; phase H1-H2"): 0.2982,
            ("winding", OHMS + "winding LV; tap 3; phase X1-X0"): 4.1,
        },
    ),
    "one row a reading": (
        sheet(
            "Test,Winding,Tap,Phase,Value,UoM,Reference",
            "Turns ratio,HV-LV,5,B,47.21,,47.63",
            "Excitation current,HV,5,A,0.012,A,",
            "Insulation resistance,HV-E,,,2,GΩ,",
            "H2,,,,12,ppm,",
        ),
        "",
        {
            ("winding", RATIO + "winding HV-LV; tap 5; phase B"): 47.21,
            ("winding", RATIO + "winding HV-LV; tap 5; phase B; role reference"): 47.63,
            ("winding", "excitation current; winding HV; tap 5; phase A"): 12,
            ("winding", "insulation resistance; winding HV-earth"): 2000,
        },
    ),
    "minutes": (
        sheet("IR HV-LV 1 min (MΩ),IR HV-LV 10 min (MΩ)", "900,>1800"),
        "",
        {
            ("winding", "insulation resistance; winding HV-LV; seconds 60"): 900,
            ("winding", "insulation resistance; winding HV-LV; seconds 600"): pytest.approx(1800, rel=1e-5),
        },
    ),
    "the catalogue's name with a winding": (
        sheet("winding,winding_pf_pct", "CH,2.4", "the other one,0.25"),
        "",
        {("winding", PF + "mode CH"): 2.4, ("winding", PF + "label THE OTHER ONE"): 0.25},
    ),
    "errors in percent": (
        sheet("T1 A (%),%Error T1 B", "0.1,-0.9"),
        'test = "turns ratio"',
        {
            ("winding", "turns ratio deviation; tap 1; phase A"): 0.1,
            ("winding", "turns ratio deviation; tap 1; phase B"): -0.9,
        },
    ),
    "a unit that names the test": (
        sheet("HV-E (GΩ),LV-E (MΩ)", "2,50"),
        "",
        {
            ("winding", "insulation resistance; winding HV-earth"): 2000,
            ("winding", "insulation resistance; winding LV-earth"): 50,
        },
    ),
    "a word on every place": (
        sheet("Mått tap 1 R,Prov tap 1 R,Prov tap 1 S,Prov tap 1 T", "77,5,,"),
        'test = "turns ratio"',
        {("winding", RATIO + "tap 1; phase R"): 5},
    ),
    "C1 and C2 as tests": (
        sheet("Bushing,Test,Cap (pF)", "H1,C1,400", "H1,C2,4000"),
        "",
        {("bushing H1", CAP + "mode C1"): 400, ("bushing H1", CAP + "mode C2"): 4000},
    ),
    "a corrected twin": (
        sheet("Tap,Phase,R meas (Ω),R corr 75C (Ω)", "1,A,1,1.2"),
        "",
        {("winding", OHMS + "tap 1; phase A"): 1.2},
    ),
    "a row of units": (
        "Unit,Date,Bushing,PF,Nameplate PF,Capacitance\n,,,%,%,pF\nT,2026-03-01,H1,0.4,,410\n",
        "",
        {("bushing H1", PF + "mode C1"): 0.4, ("bushing H1", CAP + "mode C1"): 410},
    ),
    "the same place twice": (
        sheet("Tap,Phase,Ratio", "1,A,9", "1,A,8"),
        "",
        {("winding", RATIO + "tap 1; phase A"): 9, ("winding", RATIO + "tap 1; phase A; repeat 1"): 8},
    ),
    "a header in the user's own words": (
        sheet("Spalte 7", "9"),
        '[places]\n"Spalte 7" = "turns ratio tap 3 phase A"',
        {("winding", RATIO + "tap 3; phase A"): 9},
    ),
}


@pytest.mark.parametrize("name", SHEETS)
def test_electrical_sheets_are_read_by_place(tmp_path, name):
    content, profile, expected = SHEETS[name]
    assert readings(tmp_path, content, profile) == expected
    assert "df_pct" not in fleet_of(tmp_path, content, profile=profile).values


def test_the_test_voltage_is_not_the_rating(tmp_path):
    fleet = fleet_of(tmp_path, sheet("Winding,Voltage (kV),PF (%)", "CH,10,0.3"))
    assert fleet.units["rated_kv"].isna().all()


def test_a_sheets_name_gives_the_test(tmp_path):
    book = xlsx({"Excitation current": [["Unit", "Date", "Tap 1 A", "Tap 1 C"], ["T", "2026-03-01", 10.5, 12]]})
    assert list(readings(tmp_path, book).values()) == [10.5, 12]


def test_a_sheet_called_power_factor_is_the_oils_unless_it_says_otherwise(tmp_path):
    rows = [["Unit", "Date", "PF 25C (%)"], ["T", "2026-03-01", 0.3]]
    assert list(fleet_of(tmp_path, xlsx({"Power factor": rows})).values) == ["df_25c_pct"]
    assert readings(tmp_path, xlsx({"Winding power factor": rows})) == {("winding", "power factor"): 0.3}


def test_places_without_a_test_ask_for_one_line(tmp_path):
    with pytest.raises(ThiError, match="test = "):
        fleet_of(tmp_path, sheet("Tap 1 A,Tap 1 B,Tap 1 C", "9,9,9"))


@pytest.mark.parametrize(
    "headers", ["Phase,H2,C2H2,Power factor (%)", "Tap position,Water,BDV,tan delta (%)", "Ratio,H2,C2H2,PF 25C (%)"]
)
def test_oil_results_stay_the_oils_beside_a_phase_or_a_tap(tmp_path, headers):
    fleet = fleet_of(tmp_path, sheet(headers, "3,20,40,0.2"))
    assert fleet.others.empty
    assert len(fleet.values) == 3


@pytest.mark.parametrize("other", ["CAP", "Impedance (%)", "HV/LV ratio", "Voltage ratio", "Resistance"])
def test_a_nameplates_figures_beside_oil_results_are_no_readings(tmp_path, other):
    fleet = fleet_of(tmp_path, sheet(f"Rated voltage,Phase,H2,BDV,tan delta (%),{other}", "132,3,20,40,0.2,16"))
    assert (len(fleet.others), len(fleet.values), fleet.units.loc[0, "rated_kv"]) == (0, 3, 132)


def test_the_catalogues_own_columns_stay_the_main_tanks(tmp_path):
    names = [*in_panel("electrical"), *in_panel("inspection"), "oil_temperature_c"]
    fleet = fleet_of(tmp_path, sheet(",".join(names), ",".join("1" * len(names))))
    assert (sorted(fleet.values), len(fleet.others)) == (sorted(names), 0)


def test_hydrogen_alone_beside_a_phase_is_hydrogen(tmp_path):
    assert fleet_of(tmp_path, sheet("Phase,H2", "A,55")).values["h2_ppm"].tolist() == [55]


def test_an_equipment_list_with_phases_and_an_impedance_is_no_test_sheet(tmp_path):
    listed = "Transformer,Rated voltage,Phases,Tap,Impedance (%),Turns ratio\nT,132,3,9,12.5,4\n"
    assert fleet_of(tmp_path, sheet("H2", "5"), listed).units.loc[0, "rated_kv"] == 132


def test_a_loss_factor_that_looks_like_a_fraction_is_asked_about(tmp_path):
    content = sheet("Winding,Tan delta", "CH,0.021", "CL,0.003")
    with pytest.raises(ThiError, match="fraction"):
        fleet_of(tmp_path, content)
    assert list(readings(tmp_path, content, 'units."Tan delta" = "fraction"').values()) == [2.1, 0.3]


def test_an_unreadable_reading_costs_only_itself(tmp_path):
    content = sheet("CH %,CL %", "0.3,OK")
    assert (account(tmp_path, content).values_set_aside, len(readings(tmp_path, content))) == (1, 1)


@given(st.text(max_size=40), st.sampled_from(["", "power factor", "turns ratio", "insulation resistance"]))
def test_any_text_gives_a_place_that_survives_storing(text, test):
    said = said_by(text, test)
    place = Place("turns ratio", **{name: said[name] for name in ("mode", "tap", "phase", "kv") if name in said})
    assert Place.of(place.series) == place
