"""The one catalogue of measurements. Columns, checks, comments and the data dictionary all come from it."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from thi_platform.domain.electrical import READING
from thi_platform.domain.parts import BUSHINGS, CONDUCTORS, CORE, INSULATION, OIL, TANK, TAP_CHANGER

Panel = Literal["gas", "oil", "furan", "electrical", "inspection", "context", "label", "reading"]

VERDICTS = ("normal", "watch", "abnormal")
NORMAL, WATCH, ABNORMAL = range(3)


@dataclass(frozen=True)
class Typical:
    """The 5th, 50th and 95th percentiles of a measurement across units in service."""

    low: float
    median: float
    high: float
    danger: float | None = None
    """A unit last measured at this value or worse is never imputed back to health."""


@dataclass(frozen=True)
class MostlyZero:
    """The share of units in service in which anything is found, and the 99th percentile."""

    share: float
    top: float
    danger: float | None = None


Population = Typical | MostlyZero


@dataclass(frozen=True)
class Measurement:
    name: str
    title: str
    unit: str
    panel: Panel
    low: float
    high: float
    """`low` and `high` bound what is physically possible, not what is healthy."""
    worse: Literal["high", "low", "neither"]
    resolution: float
    """About the smallest step that a laboratory reports. Log scales use log(value + resolution)."""
    description: str
    aliases: tuple[str, ...] = ()
    """English names in files, beside `name` and `title`; one string may hold several, with commas between.
    Case, accents and punctuation do not count. One marked ~ gives way to any other column for the measurement."""
    family: str | None = None
    """Methods of one test share a family. Their results are never converted into each other."""
    prior: Population | None = None
    """What to assume where the fleet has too few results to learn from. The figures are this product's own rough
    description of mineral-oil units, not a standard's. Without one, any possible value is thought likely."""
    parts: int = 0
    """The `Part`s that an abnormal result points to."""
    is_grave: bool = False
    """An abnormal result means damage to the windings or their insulation: a floor of 4, and not 3."""
    by_fluid: bool = False
    """Other fluids read on another scale, so the models, which know mineral oil, are not given their results."""

    def showing(self, parts: int, grave: bool = False, by_fluid: bool = False) -> Self:
        return replace(self, parts=parts, is_grave=grave, by_fluid=by_fluid)

    @property
    def is_whole(self) -> bool:
        return self.unit in ("verdict", "grade")

    @property
    def is_verdict(self) -> bool:
        return self.unit == "verdict"


def _gas(
    name: str, title: str, description: str, *aliases: str, dangerous: bool = True, prior: Population | None = None
) -> Measurement:
    worse: Literal["high", "neither"] = "high" if dangerous else "neither"
    return Measurement(name, title, "ppm", "gas", 0, 1e6, worse, 1, description, aliases, prior=prior)


def _breakdown(name: str, title: str, method: str, *aliases: str, prior: Population | None = None) -> Measurement:
    description = f"Breakdown voltage of the oil, {method}"
    return Measurement(name, title, "kV", "oil", 1, 120, "low", 1, description, aliases, "breakdown", prior)


def _loss(name: str, title: str, temperature: str, *aliases: str, prior: Population | None = None) -> Measurement:
    description = f"Dissipation (power) factor of the oil, {temperature}"
    return Measurement(name, title, "%", "oil", 0, 500, "high", 0.01, description, aliases, "loss", prior)


def _deviation(name: str, title: str, description: str, *aliases: str, prior: Population | None = None) -> Measurement:
    return Measurement(name, title, "%", "electrical", 0, 1000, "high", 0.05, description, aliases, prior=prior)


def _resistance(name: str, title: str, description: str, *aliases: str, prior: Population | None = None) -> Measurement:
    return Measurement(name, title, "MΩ", "electrical", 0, 1e8, "low", 1, description, aliases, prior=prior)


def _sfra(band: str, frequencies: str, *aliases: str, prior: Population | None = None) -> Measurement:
    description = f"SFRA relative factor R of DL/T 911, {frequencies}"
    title = f"SFRA {band}-band R"
    return Measurement(f"sfra_r_{band}", title, "", "electrical", 0, 10, "low", 0.1, description, aliases, prior=prior)


def _verdict(name: str, title: str, panel: Panel, description: str, *aliases: str) -> Measurement:
    description = f"{description}: 0 normal, 1 watch, 2 abnormal"
    prior = MostlyZero(0.05, 1.5, danger=WATCH)
    return Measurement(name, title, "verdict", panel, NORMAL, ABNORMAL, "high", 1, description, aliases, prior=prior)


# fmt: off
MEASUREMENTS = (
    _gas("h2_ppm", "H2", "Dissolved hydrogen",
         "hydrogen", prior=Typical(1, 12, 150, danger=200))
        .showing(INSULATION | CORE | OIL | BUSHINGS),
    _gas("ch4_ppm", "CH4", "Dissolved methane", "methane", prior=Typical(1, 10, 110, danger=200))
        .showing(CONDUCTORS | INSULATION | CORE),
    _gas("c2h6_ppm", "C2H6", "Dissolved ethane", "ethane",
         prior=Typical(0, 8, 120, danger=250)).showing(CONDUCTORS | INSULATION | CORE | OIL),
    _gas("c2h4_ppm", "C2H4", "Dissolved ethylene", "ethylene, ethene",
         prior=Typical(0, 5, 70, danger=100)).showing(CONDUCTORS | CORE | TAP_CHANGER),
    _gas("c2h2_ppm", "C2H2", "Dissolved acetylene",
         "acetylene, acethylene, ethyne",
         prior=MostlyZero(0.1, 10, danger=7)).showing(CONDUCTORS | INSULATION | BUSHINGS | TAP_CHANGER),
    _gas("co_ppm", "CO", "Dissolved carbon monoxide",
         "carbon monoxide",
         prior=Typical(20, 180, 900, danger=1400)).showing(INSULATION),
    _gas("co2_ppm", "CO2", "Dissolved carbon dioxide",
         "carbon dioxide", prior=Typical(300, 2000, 9000)).showing(INSULATION),
    _gas("o2_ppm", "O2", "Dissolved oxygen",
         "oxygen, oxigen", dangerous=False,
         prior=Typical(800, 8000, 28_000)),
    _gas("n2_ppm", "N2", "Dissolved nitrogen",
         "nitrogen", dangerous=False,
         prior=Typical(30_000, 65_000, 110_000)),
    _gas("tdcg_ppm", "TDCG", "Total dissolved combustible gas: H2, the four hydrocarbons and CO",
         "total dissolved combustible gas, total dissolved combustible gases, dissolved combustible gas",
         "total combustible gas, total combustible gases, total combustibles, ~TCG",
         prior=Typical(40, 250, 1200, danger=1920)).showing(CONDUCTORS | INSULATION | CORE),
    Measurement("tdcg_rate_ppm_day", "TDCG rate", "ppm/day", "gas", -1e6, 1e6, "high", 0.1,
                "Rate of increase of TDCG; derived from the last two results where it is not given",
                prior=Typical(-0.5, 0.02, 1, danger=10)),
    Measurement("o2_n2_ratio", "O2/N2", "", "gas", 0, 5, "neither", 0.01,
                "Oxygen over nitrogen, for laboratories that report the ratio without the two gases",
                ("O2/N2 ratio, ratio O2/N2, O2 to N2 ratio, oxygen/nitrogen, oxygen/nitrogen ratio",),
                prior=Typical(0.01, 0.15, 0.45)),
    Measurement("water_ppm", "water", "ppm", "oil", 0, 10_000, "high", 1, "Water in the oil, by mass",
                ("moisture, H2O, Karl Fischer, KF",),
                prior=Typical(3, 12, 35, danger=60)).showing(INSULATION | OIL, by_fluid=True),
    Measurement("acidity_mgkoh_g", "acidity", "mg KOH/g", "oil", 0, 10, "high", 0.01, "Acid number of the oil",
                ("acid, acidnum, acid no, acid number, total acid number, total acidity, TAN, NN, neut no",
                 "neutralisation, neutralization, neutralisation number, neutralization number"),
                prior=Typical(0.005, 0.035, 0.18, danger=0.2)).showing(OIL, by_fluid=True),
    _breakdown("bdv_kv", "breakdown", "method not stated; read as IEC 60156",
               "BDV, DBV, breakdown voltage, breakdown strength, dielectric, dielectric breakdown",
               "dielectric breakdown voltage, dielectric strength, dielectric rigidity, electric strength",
                prior=Typical(35, 60, 80, danger=27))
        .showing(OIL),
    _breakdown("bdv_iec60156_kv", "breakdown (IEC 60156)", "IEC 60156", prior=Typical(35, 60, 80, danger=27))
        .showing(OIL),
    _breakdown("bdv_d877_kv", "breakdown (D877)", "ASTM D877", prior=Typical(29, 43, 56, danger=17)).showing(OIL),
    _breakdown("bdv_d1816_1mm_kv", "breakdown (D1816, 1 mm)", "ASTM D1816 with a 1 mm gap",
               prior=Typical(20, 32, 44, danger=15)).showing(OIL),
    _breakdown("bdv_d1816_2mm_kv", "breakdown (D1816, 2 mm)", "ASTM D1816 with a 2 mm gap",
               prior=Typical(28, 50, 68, danger=20)).showing(OIL),
    _loss("df_pct", "dissipation factor", "temperature not stated; read as 25 °C",
          "DF, DDF, PF, power factor, loss factor, dielectric dissipation factor, dielectric loss, tan delta",
          "tg delta, tand",
          prior=Typical(0.01, 0.08, 0.6, danger=1)).showing(OIL, by_fluid=True),
    _loss("df_25c_pct", "dissipation factor (25 °C)", "at 25 °C", prior=Typical(0.01, 0.08, 0.6, danger=1))
        .showing(OIL, by_fluid=True),
    _loss("df_90c_pct", "dissipation factor (90 °C)", "at 90 °C", prior=Typical(0.15, 1.5, 15, danger=20))
        .showing(OIL, by_fluid=True),
    _loss("df_100c_pct", "dissipation factor (100 °C)", "at 100 °C", prior=Typical(0.2, 2, 20, danger=25))
        .showing(OIL, by_fluid=True),
    Measurement("ift_mn_m", "interfacial tension", "mN/m", "oil", 1, 70, "low", 1,
                "Interfacial tension between the oil and water",
                ("IFT, interfacial, interfacial V",), prior=Typical(22, 34, 45, danger=18)).showing(OIL, by_fluid=True),
    Measurement("colour", "colour", "", "oil", 0, 8, "high", 0.5, "Colour of the oil on the ASTM D1500 scale",
                ("color, colour number, color number",),
                prior=Typical(0.5, 1.5, 4)),
    Measurement("inhibitor_pct", "inhibitor", "%", "oil", 0, 5, "low", 0.01, "Oxidation inhibitor, by mass",
                ("oxidation inhibitor, DBPC",),
                prior=Typical(0.02, 0.2, 0.4)).showing(OIL),
    Measurement("dbds_ppm", "DBDS", "ppm", "oil", 0, 5000, "high", 1, "Dibenzyl disulphide (corrosive sulphur)",
                ("dibenzyl disulphide, dibenzyl disulfide",), prior=MostlyZero(0.15, 200)).showing(INSULATION | OIL),
    _verdict("corrosive_sulphur_verdict", "corrosive sulphur", "oil", "Copper strip or covered conductor test",
             "corrosive sulfur, potentially corrosive sulphur, D1275, D1275B, IEC 62535").showing(OIL | INSULATION),
    Measurement("passivator_ppm", "passivator", "ppm", "oil", 0, 5000, "low", 1, "Metal passivator in the oil",
                ("metal passivator, Irgamet, Irgamet 39, TTA",)).showing(OIL),
    Measurement("pcb_ppm", "PCB", "ppm", "oil", 0, 1e6, "high", 1, "Polychlorinated biphenyls, which the law limits",
                ("PCBs, total PCB, total PCBs, PCB content, polychlorinated biphenyls",)),
    Measurement("resistivity_gohm_m", "resistivity", "GΩ·m", "oil", 0, 1e6, "low", 0.1,
                "Volume resistivity of the oil at 90 °C",
                ("volume resistivity, specific resistance, DC resistivity",), prior=Typical(3, 60, 600))
        .showing(OIL, by_fluid=True),
    Measurement("dp", "DP", "", "furan", 50, 2500, "low", 10,
                "Degree of polymerisation, measured on a sample of the paper and not estimated from furans",
                ("degree of polymerisation, degree of polymerization, measured DP, DP measured, paper DP, DPv",),
                prior=Typical(350, 750, 1100, danger=250)).showing(INSULATION),
    Measurement("furan_ppm", "furan", "ppm", "furan", 0, 100, "high", 0.005, "2-furfural (2-FAL) in the oil",
                ("2-FAL, FAL, furfural, 2-furfural, furaldehyde, 2-furaldehyde, furfuraldehyde, 2-furfuraldehyde",
                 "~furan, ~furans"), prior=Typical(0.003, 0.06, 1.2, danger=1)).showing(INSULATION),
    _resistance("insulation_resistance_mohm", "insulation resistance",
                "Lowest one-minute insulation resistance of the windings, corrected to 20 °C",
                "IR, megger, winding insulation resistance", prior=Typical(800, 5000, 30_000, danger=300))
        .showing(INSULATION | OIL | BUSHINGS),
    Measurement("polarisation_index", "polarisation index", "", "electrical", 0, 50, "low", 0.1,
                "Ten-minute insulation resistance over the one-minute value",
                ("PI, polarization index",), prior=Typical(1.2, 1.8, 3, danger=1)).showing(INSULATION | OIL),
    Measurement("winding_pf_pct", "winding power factor", "%", "electrical", 0, 100, "high", 0.05,
                "Power factor of the winding insulation (the Doble test), corrected to 20 °C",
                ("winding PF, winding tan delta, winding dissipation factor, insulation power factor, insulation PF",
                 "Doble, Doble PF, Doble power factor, double test"),
                prior=Typical(0.18, 0.3, 0.55, danger=1)).showing(INSULATION | OIL | BUSHINGS, grave=True),
    _deviation("excitation_deviation_pct", "excitation current deviation",
               "Difference between the excitation currents of the outer phases",
               "excitation deviation, exciting current deviation", prior=Typical(0.3, 2, 6, danger=10))
        .showing(CONDUCTORS | CORE | TAP_CHANGER),
    _deviation("impedance_deviation_pct", "short-circuit impedance deviation",
               "Size of the short-circuit impedance's departure from the factory value",
               "impedance deviation, impedance change, leakage reactance deviation",
               prior=Typical(0.1, 0.6, 2, danger=3)).showing(CONDUCTORS, grave=True),
    _deviation("turns_ratio_deviation_pct", "turns ratio deviation",
               "Size of the worst turns ratio's departure from the nameplate",
               "TTR deviation, TTR error, ratio deviation, ratio error, turns ratio error, turn ratio deviation",
               prior=Typical(0.02, 0.1, 0.3, danger=0.5)).showing(CONDUCTORS | TAP_CHANGER, grave=True),
    _resistance("bushing_ct_resistance_mohm", "bushing CT insulation resistance",
                "Lowest insulation resistance of the bushing current transformers", "bushing CT resistance",
                prior=Typical(200, 2000, 15_000, danger=10)).showing(BUSHINGS),
    _sfra("low", "1 to 100 kHz", "SFRA R low, SFRA low, RLF", prior=Typical(1.9, 2.6, 3.5, danger=1))
        .showing(CONDUCTORS | CORE, grave=True),
    _sfra("mid", "100 to 600 kHz", "SFRA R mid, SFRA mid, RMF", prior=Typical(1, 1.7, 2.6, danger=0.6))
        .showing(CONDUCTORS, grave=True),
    _sfra("high", "600 to 1000 kHz", "SFRA R high, SFRA high, RHF", prior=Typical(0.6, 1.2, 2, danger=0.5))
        .showing(CONDUCTORS | TAP_CHANGER),
    _verdict("sfra_verdict", "SFRA", "electrical", "Sweep frequency response analysis",
             "FRA, sweep frequency response analysis, frequency response").showing(CONDUCTORS | CORE, grave=True),
    _verdict("partial_discharge_verdict", "partial discharge", "electrical", "Partial discharge test",
             "PD")
        .showing(INSULATION | CORE | BUSHINGS, grave=True),
    _verdict("angular_displacement_verdict", "angular displacement", "electrical", "Phase angle against the nameplate",
             "phase displacement").showing(CONDUCTORS | TAP_CHANGER),
    _verdict("coil_displacement_verdict", "coil displacement", "inspection", "Movement or deformation of the coils",
             "winding displacement, winding deformation").showing(CONDUCTORS, grave=True),
    _verdict("winding_insulation_verdict", "winding insulation", "inspection", "State of the winding insulation")
        .showing(INSULATION, grave=True),
    _verdict("insulator_damage_verdict", "insulator damage", "inspection", "Damage to bushings and insulators",
             "bushing damage").showing(BUSHINGS),
    _verdict("degradation_verdict", "degradation", "inspection", "Corrosion, leaks and general deterioration",
             "deterioration").showing(TANK | OIL),
    Measurement("age_years", "age", "years", "context", 0, 150, "high", 1,
                "Age on the sample date; derived from the year of manufacture where it is not given",
                ("transformer age, unit age",), prior=Typical(3, 25, 52)),
    Measurement("oil_temperature_c", "oil temperature", "°C", "context", -60, 160, "neither", 1,
                "Temperature of the oil when it was sampled",
                ("oil temp, top oil temp, top oil temperature, fluid temp, fluid temp C, fluid temperature",
                 "sample temp, sample temperature"), prior=Typical(15, 40, 65)),
)

LABELS = (
    Measurement("ageing_grade", "ageing grade", "grade", "label", 1, 5, "high", 1,
                "An engineer's grade of thermal ageing, from 1 (very good) to 5 (very bad)", ("aging grade",)),
    Measurement("ageing_index", "ageing index", "", "label", 0, 1, "high", 0.001,
                "An engineer's score of thermal ageing, from 0 (best) to 1", ("aging index",)),
    Measurement("condition_grade", "condition grade", "grade", "label", 1, 5, "high", 1,
                "An engineer's grade of overall condition, from 1 (normal) to 5 (beyond repair)"),
)

# An absurd reading is kept, so that the test can be called doubtful.
_READING = Measurement(READING, "electrical reading", "", "reading", -1e15, 1e15, "high", 0.001,
                       "One reading of a bushing or a winding. Its series names the test and the place")
# fmt: on

CATALOGUE = {entry.name: entry for entry in (*MEASUREMENTS, *LABELS, _READING)}
NAMES = tuple(entry.name for entry in MEASUREMENTS)
LABEL_NAMES = tuple(entry.name for entry in LABELS)

FAULT_GASES = ("h2_ppm", "ch4_ppm", "c2h6_ppm", "c2h4_ppm", "c2h2_ppm")
COMBUSTIBLE_GASES = (*FAULT_GASES, "co_ppm")
TEST_PANELS: tuple[Panel, ...] = ("gas", "oil", "furan", "electrical", "inspection")


def in_panel(panel: Panel) -> tuple[str, ...]:
    return tuple(entry.name for entry in MEASUREMENTS if entry.panel == panel)


def in_family(family: str) -> tuple[str, ...]:
    return tuple(entry.name for entry in MEASUREMENTS if entry.family == family)
