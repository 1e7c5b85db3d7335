"""The words of electrical test sheets. Patterns match whole words, in lower case and without accents."""

from thi_platform.domain.electrical import Test
from thi_platform.intake.spelling import keys

# The first that matches counts.
TESTS: dict[str, str] = {
    Test.HOT_COLLAR: r"hot ?collar|collar(?: caliente)?|colar quente",
    Test.POLARISATION: r"polari[sz]ation(?: index)?|pi|indice de polari\w+",
    Test.INSULATION: r"insulation res(?:istance)?|ir|megger|resistencia de a?i[sz]o?lam\w+|tahanan isolasi"
    r"|isolationswiderstand|resistance d isolement|绝 缘 电 阻",
    Test.POWER_FACTOR: r"power ?factor|(?:dissipation|loss) factor|(?:tan|tg|tangen) ?(?:delta|d)|d?df|doble"
    r"|fa[ck]?tor de potencia|verlustfaktor|介 损",
    Test.CAPACITANCE: r"capacitance|cap|cx|capacitancia|capacite|kapazitat|kapasitansi|电 容(?: 量)?"
    r"|capacita|kapasite|kapasitans|dien dung|е м к о с т ь",
    Test.TURNS_RATIO: r"(?:turns? |voltage )?ratio|ttr|rasio|relacion|relacao|ubersetzung|rapport|变 比",
    Test.RESISTANCE: r"(?:winding |dc )?resistance|wrm?|rdc|dcr|resistencia(?: ohmica)?|wicklungswiderstand"
    r"|tahanan (?:dc|belitan)|直 流 电 阻",
    Test.EXCITATION: r"(?:excit(?:ation|ing)|magneti[sz]ing|exc)(?: current)?|i ?exc|(?:corr\w+ de )?excita\w+"
    r"|(?:arus )?eksitasi",
    Test.REACTANCE: r"(?:leakage )?reactance|(?:short circuit |sc )?impedance|reactancia|impedancia|[xzu]k|z(?= pct)",
}
DEVIATION = r"deviation|dev|error|err|diff|difference|change|variation|unbalance|imbalance|desvio|deviasi|abweichung"
DEVIATIONS: dict[str, str] = {
    Test.TURNS_RATIO: Test.RATIO_DEVIATION,
    Test.EXCITATION: Test.EXCITATION_DEVIATION,
    Test.REACTANCE: Test.IMPEDANCE_DEVIATION,
}
NEVER_PERCENT = (Test.TURNS_RATIO, Test.EXCITATION, Test.RESISTANCE, Test.CAPACITANCE)
TESTS_BY_UNIT: dict[str, str] = {
    **dict.fromkeys(("megaohm", "gigaohm", "teraohm"), Test.INSULATION),
    **dict.fromkeys(("milliohm", "microohm"), Test.RESISTANCE),
}
REFERENCE = (
    r"name ?plate|np|plate|factory|fat|reference|ref|baseline|benchmark|calculated|calc|theoretical|expected|rated"
    r"|nominal|design|placa|fabrica|teorica|sollwert"
)
CORRECTED = r"corrected|corr|corregid[oa]|corrigid[oa]|korrigiert"
UNITS = {
    "pct": r"pct|percent",
    "fraction": r"fraction|abs|absolute|pu",
    "picofarad": r"picofarads?|p f|п ф",
    "nanofarad": r"nf",
    "megaohm": r"mega? ?ohms?",
    "gigaohm": r"(?:g|giga) ?ohms?",
    "teraohm": r"tohms?",
    "kiloohm": r"k ?ohms?",
    "milliohm": r"(?:m|milli) ?ohms?",
    "microohm": r"(?:u|micro ?)ohms?",
    "ohm": r"ohms?",
    "milliamp": r"ma|milliamps?",
    "amp": r"amps?|amperes?",
    "milliwatt": r"mw",
    "watt": r"watts?",
}
_PERCENT = {"pct": 1.0, "fraction": 100.0}
# Typed without care for case, mΩ and MΩ are one word. The test tells which is meant.
FACTORS: dict[str, dict[str, float]] = {
    **dict.fromkeys((Test.POWER_FACTOR, *DEVIATIONS.values()), _PERCENT),
    Test.CAPACITANCE: {"picofarad": 1, "nanofarad": 1e3},
    Test.HOT_COLLAR: {"watt": 1, "milliwatt": 1e-3},
    Test.TURNS_RATIO: {},
    Test.POLARISATION: {},
    Test.RESISTANCE: {"ohm": 1, "milliohm": 1e-3, "megaohm": 1e-3, "microohm": 1e-6},
    Test.EXCITATION: {"milliamp": 1, "amp": 1e3},
    Test.REACTANCE: {"pct": 1, "ohm": 1},
    Test.INSULATION: {"megaohm": 1, "milliohm": 1, "gigaohm": 1e3, "teraohm": 1e6, "kiloohm": 1e-3, "ohm": 1e-6},
}
UNIT_LETTERS = {"w": "watt", "a": "amp"}
"""In brackets, or in a column of units. Anywhere else they are phases."""

MINUTES = r"mins?|minutes?|minutos?|menit"
TAP = r"taps?(?: pos(?:ition)?)?|pos(?:ition|icion|icao|isi)?|o?ltc|step|stufe|toma|prise"
BUSHING = r"bushings?|bsh|bucha|boquilla|borna|durchfuhrung|traversee|套 管"
THREE_PHASE = r"(?:3|three) ?(?:phase|ph)|equivalent|equiv|abc"
WINDINGS = {
    "core": r"core|nucleo",
    "HV": r"hv|h(?! \d)|high(?: voltage)?|prim(?:ary|er|ario)?|pri",
    "MV": r"mv|iv",
    "LV": r"lv|l(?! \d)|x(?! \d)|low(?: voltage)?|sec(?:ondary)?|se[ck]und(?:er|ario)",
    "TV": r"tv|ter(?:t|tiary|sier|ciario)?",
    "earth": r"earth|ground|gnd|g|e|tank|tierra|terra|tanah",
}
FILLERS = (
    r"windings?|wdg|insulation|overall|test(?:s|ed|ing)?|measure(?:d|ment)|meas|actual|values?|results?|readings?"
    r"|data|sheet|report|transformer|trafo|phase|ph|fase|fasa|to|at|of|in|on|the|and|side|loss(?:es)?|current|per"
    r"|ust|gstg?|guard|valor|medid[oa]|de|del|devanado|enrolamento|belitan|hasil|uji|wicklung|messwert"
)

_COLUMNS = {
    "bushing": "bushing, bushing id, bushing name, bushing position, bushing designation, bushing terminal, bucha, "
    "boquilla, Durchführung, traversée, 套管, passante, buşing, sứ xuyên, ввод",
    "winding": "winding, windings, winding tested, winding under test, winding pair, side, devanado, enrolamento, "
    "Wicklung, enroulement, belitan, 绕组, avvolgimento, sargı, cuộn dây, обмотка",
    "mode": "mode, test mode, insulation, insulation tested, specimen, capacitor, modo, C1/C2",
    "label": "connection, connections, terminal, terminals, configuration, place, test point, leads, between, "
    "conexión, ligação, Anschluss",
    "phase": "phase, phases, ph, fase, fasa, 相别",
    "tap": "tap, tap position, tap pos, tap no, tap number, LTC, OLTC, LTC tap, OLTC tap, LTC position, OLTC position, "
    "position, posición, posição, posisi tap, Stufe, prise, 分接, 档位",
    "fixed_tap": "DETC, DETC tap, DETC position, NLTC, off-circuit tap",
    "kv": "test kV, test voltage, test volts, applied voltage, applied kV, voltage, kV, V test, U test, "
    "tensión de prueba, tensão de ensaio, Prüfspannung, tegangan uji, 试验电压",
    "seconds": "minutes, time (min), duration (min)",
    "temperature": "temperature, temp, winding temperature, winding temp, test temperature, test temp, apparatus temp, "
    "apparatus temperature, insulation temperature, bushing temperature, temperatura, Temperatur, température, suhu",
    "reference_temperature": "reference temperature, reference temp, ref temp, factory temperature, factory temp",
    "factor": "correction factor, corr factor, corr fctr, temperature correction factor, TCF, CF",
    "watts": "watts, watt, W, loss, losses, watt loss, watts loss, power loss",
    "milliamps": "mA, current, I, charging current",
    "high_volts": "tap voltage, tap kV, tap volts, HV tap voltage, HV voltage, HV kV, HV volts, primary voltage",
    "low_volts": "LV voltage, LV kV, LV volts, secondary voltage, secondary kV, secondary volts",
    "vector_group": "vector group, vector, connection symbol, grupo vectorial, Schaltgruppe",
    "serial": "bushing serial, bushing serial number, bushing serial no, bushing S/N",
    "made": "bushing type, bushing insulation, insulation type, construction, conductor, conductor material, "
    "winding material, material",
}
COLUMNS = {key: role for role, names in _COLUMNS.items() for key in keys(names)}
"""The columns that say where and how a row's readings were taken."""
MADE = {
    "OIP": r"\boip\b|oil.impreg",
    "RIP": r"\bri[ps]\b|resin.impreg",
    "RBP": r"\bs?rbp\b|bonded",
    "aluminium": r"^al",
}
