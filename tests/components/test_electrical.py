"""From a test sheet to its verdict."""

import pytest

from tests.components.judging import verdict
from tests.components.sheets import fleet_of, sheet
from tests.standards.cases import findings_of
from thi_platform.standards.winding import with_winding_results

BUSHING = "Bushing,Bushing type,PF %,Nameplate PF %,Capacitance pF,Nameplate capacitance pF"
RATIO, OHMS = "Tap,Phase,Ratio,Calculated ratio", "Winding,Tap,Temp,Resistance A mΩ,Resistance B mΩ,Resistance C mΩ"
FACTORY = "Winding,Resistance (Ω),Winding temp,Factory resistance (Ω),Factory temp,Conductor"
REACTANCE = "Phase,Leakage reactance %,Nameplate reactance %"

CASES = {
    "a sound bushing": (sheet(BUSHING, "H1,OIP,0.31,0.3,402,400"), 1, ""),
    "1.5 times the nameplate": (sheet(BUSHING, "H1,OIP,0.45,0.3,,"), 3, "1.5 times the nameplate's 0.3%, at 1.5"),
    "3 times the nameplate": (sheet(BUSHING, "H1,RIP,0.91,0.3,,"), 4, "Bushing H1: C1 power factor 0.91%"),
    "a shorted layer": (sheet(BUSHING, "H1,,,,422,400"), 3, "5.5% over the nameplate's 400 pF"),
    "several shorted layers": (sheet(BUSHING, "H1,,,,445,400"), 4, "above 10%"),
    "healthy resin-bonded paper": (sheet(BUSHING, "H1,RBP,1.2,1.1,,", "H2,RBP,1.3,,,"), 1, ""),
    "oil and paper over 1%": (sheet(BUSHING, "H1,OIP,1.2,1.1,,"), 4, "above 1% (IEEE 62)"),
    "no nameplate": (sheet("C1 X1 %", "2.5"), 4, "Bushing X1"),
    "the first test": (sheet("H1 C1 pF", "2020-01-01,400", "2022-01-01,415", "430"), 3, "its first test's 400 pF"),
    "a nameplate given once": (sheet(BUSHING, "2020-01-01,H1,,0.3,0.2,,", "H1,,0.32,,,"), 3, "nameplate's 0.2%"),
    "a new serial number": (
        sheet("Bushing,Serial No,PF %,Cap pF", "2020-01-01,H1,A1,2.5,400", "H1,B7,0.3,520"),
        1,
        "",
    ),
    "a serial number saved as a figure": (
        sheet("Bushing,Serial No,Cap pF", "2020-01-01,H1,8841,400", "H1,8841.0,450"),
        4,
        "first test",
    ),
    "an open circuit": (sheet(OHMS, "HV,3,25,298,open,298"), 3, "phase B) on 2026-03-01 could not be read"),
    "a wet tap": (sheet("C2 H1 %", "3"), 2, "C2 power factor"),
    "a hot collar": (sheet("Bushing,Hot collar (W)", "H1,0.15"), 3, "above 0.1 W"),
    "a negative power factor": (sheet("C1 H1 %", "-0.2"), 3, "doubtful"),
    "a doubtful test lifts nothing": (sheet("C1 H1 %", "2020-01-01,2.5", "0"), 4, "doubtful"),
    "a repeated test settles a doubt": (sheet("C1 H1 %", "2020-01-01,0", "0.3"), 1, ""),
    "bushing gas": (sheet("Bushing,H2,CH4,C2H4,C2H2", "H1,300,10,1,0"), 2, "suggest partial discharge"),
    "an arcing bushing": (sheet("Bushing,H2,CH4,C2H4,C2H2", "H1,100,30,10,50"), 4, "suggest discharges"),
    "a bushing's power factor beside its gas": (
        sheet("component,H2,CH4,PF (%)", "main tank,5,5,0.1", "bushing H1,5,5,2.5"),
        4,
        "Bushing H1: C1 power factor 2.5%",
    ),
    "the worst mode": (sheet("CH %,CL %,CHL %", "2.4,0.25,0.6"), 4, "CH power factor 2.4%"),
    "another mode lifts nothing": (sheet("CH %,CL %", "2020-01-01,2.4,", ",0.25"), 4, "2.4% on 2020-01-01"),
    "a retest at another voltage": (sheet("Mode,kV,PF %", "2020-01-01,CH,10,2.4", "CH,5,0.3"), 1, ""),
    "watts and milliamps": (sheet("Mode,kV,mA,Watts", "CH,10,10,0.45"), 1, ""),
    "a fraction for a percentage": (sheet("CH %", "0.024"), 3, "doubtful"),
    "tip-up": (sheet("Mode,kV,PF %", "CH,2,0.25", "CH,10,0.45"), 2, "0.2 points over its 0.25% at 2 kV"),
    "winding capacitance": (sheet("CHL pF", "2020-01-01,5000", "5300"), 3, "6% over"),
    "13,200/480 Dyn11": (
        sheet("Phase,Tap voltage,LV voltage,Vector group,Measured ratio", "A,13200,480,Dyn11,47.21"),
        4,
        "0.885% under the calculated 47.631",
    ),
    "the worst tap": (sheet(RATIO, "1,A,10.01,10", "5,A,9.08,9", "5,B,9,9", "5,C,9,9"), 4, "(tap 5, phase A)"),
    "phases without a nameplate": (sheet(RATIO, "1,A,10,", "1,B,10.1,", "1,C,10,"), 4, "1% from the other phases'"),
    "root three, up": (sheet(RATIO, "1,A,47.63,27.5"), 3, "√3"),
    "root three, down": (sheet(RATIO, "1,A,27.5,47.63"), 3, "√3"),
    "root three hides no fault": (sheet(RATIO, "1,A,47.6,27.5", "1,B,46.9,27.5", "1,C,47.6,27.5"), 4, "phase B"),
    "a slipped decimal mark": (sheet(RATIO, "1,A,10,", "1,B,1.0,", "1,C,10,"), 3, "doubtful"),
    "a lone ratio": (sheet(RATIO, "1,A,10,"), 1, "not judged"),
    "a ratio error as given": (sheet("Tap,Ratio,Error %", "1,10,-0.8"), 4, "turns ratio deviation -0.8%"),
    "298.2, 312.5, 297.5": (
        sheet(OHMS, "HV,3,25,298.2,312.5,297.5"),
        3,
        "phase B) on 2026-03-01 spreads the phases by 4.95%",
    ),
    "taps are not compared": (sheet(OHMS, "HV,1,25,320,321,320", "HV,3,25,298,299,298", "LV,3,25,4,4,4"), 1, ""),
    "small letters are the low side": (
        sheet("Resistance R-N,Resistance S-N,Resistance r-n,Resistance s-n", "1.5,1.5,0.02,0.02"),
        1,
        "",
    ),
    "cold copper": (sheet(FACTORY, "HV,0.8223,20,1,75,Cu"), 1, ""),
    "a loose joint": (sheet(FACTORY, "HV,0.9,20,1,75,Al"), 3, "10.2% over the factory's 1 Ω when corrected to 75 °C"),
    "no temperature excuses it": (sheet(FACTORY, "HV,1.5,,1,,"), 3, "at any likely temperature"),
    "a low middle limb": (sheet("Excitation A,Excitation B,Excitation C", "10,7,10.2"), 1, ""),
    "unequal outer limbs": (sheet("Excitation R,Excitation Y,Excitation B", "10,9.8,14"), 3, "phase B"),
    "a delta's limbs": (sheet("Excitation H1-H2,Excitation H2-H3,Excitation H3-H1", "7,10,10.2"), 1, ""),
    "a moved winding": (sheet(REACTANCE, "3-phase,12.5,12"), 4, "4.17% over the nameplate's 12"),
    "one moved phase": (sheet(REACTANCE, "A,12,", "B,12,", "C,12.9,"), 4, "phase C"),
    "warm insulation": (sheet("Winding,IR (MΩ),Temp (°C)", "HV-E,30,40"), 1, ""),
    "cold wet insulation": (sheet("Winding,IR (MΩ),Temp （°F）", "HV-E,150,50"), 2, "is 75 MΩ at 20 °C"),
    "polarisation": (sheet("IR HV-LV 1 min GΩ,IR HV-LV 10 min GΩ", "2,1.8"), 2, "polarisation index 0.9"),
    "a winding nearly earthed": (sheet("Winding,IR (MΩ)", "HV-E,2"), 3, "below 10 MΩ"),
    "an earthed core": (sheet("Core to earth IR (MΩ)", "3"), 2, "(core-earth)"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_sheet_gives_its_floor_and_names_the_worst_reading(tmp_path, name):
    content, expected, words = CASES[name]
    floor, text = verdict(fleet_of(tmp_path, content))
    assert (floor, words in text) == (expected, True), text


def test_rows_that_name_their_winding_are_two_readings_even_in_two_files(tmp_path):
    files = (sheet("winding,winding_pf_pct", row) for row in ("CH,2.4", "CL,0.25"))
    assert verdict(fleet_of(tmp_path, *files))[0] == 4


def test_a_bad_bushing_asks_for_a_bushing(tmp_path):
    action = findings_of(fleet_of(tmp_path, sheet("C1 H1 %", "2.5"))).action[0]
    assert action.endswith("replace bushing H1 if the result stands.")


def test_the_models_get_each_winding_tests_worst_sound_reading(tmp_path):
    files = (
        sheet("CH %,CL %,CHL %,C1 H1 %", "0.3,0.7,250,5"),
        sheet(RATIO, "1,A,10.02,10", "2,A,9.03,9"),
        sheet("Winding,IR (MΩ),Temp", "HV-E,500,30", "LV-E,2000,20"),
    )
    values = {
        name: column.round(2).tolist()
        for name, column in with_winding_results(fleet_of(tmp_path, *files)).values.items()
    }
    assert values == {
        "winding_pf_pct": [0.7],
        "turns_ratio_deviation_pct": [0.33],
        "insulation_resistance_mohm": [1000],
    }
