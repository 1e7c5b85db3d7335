"""Cells that hold words: verdicts, grades, flags, fluids and kinds of apparatus."""

import re
from typing import Literal

from thi_platform.domain.grades import GRADE_NAMES
from thi_platform.domain.measurements import ABNORMAL, NORMAL, WATCH
from thi_platform.domain.nameplate import Item
from thi_platform.intake.spelling import keys, squashed, tokens


def _table(meanings: dict[int, str]) -> dict[str, int]:
    return {key: meaning for meaning, words in meanings.items() for key in keys(words)}


MISSING = {
    "",
    *keys(
        "N/A, #N/A, NaN, NaT, null, none, <NA>, NT, not tested, not measured, NM, not available, not applicable",
        "no data, not done, NR, not reported, pending, TBD, missing, unknown, s/d, sin dato, k.A., n.b., 未测, 未检测",
    ),
}
NOT_DETECTED = set(
    keys(
        "ND, BDL, BLD, LOD, LOQ, not detected, none detected, non-detect, undetected, nil, trace, traces, tr, n.n.",
        "below detection, below detection limit, no detectado, não detectado, non détecté, nicht nachweisbar, 未检出",
        "<DL, <LOD, <LOQ, <MDL, <RL, <LD, <LQ, <LDD, <NG, <BG, <NWG",
    )
)
VERDICT_WORDS = {
    NORMAL: """normal, OK, okay, pass, passed, good, very good, satisfactory, acceptable, healthy, intact,
        no damage, no change, no deviation, no defect, no fault, not detected, within limits, bueno, bom, bon,
        aprobado, aprovado, conforme, gut, i.O., in Ordnung, bestanden, unauffällig, 正常, 合格, 良好""",
    WATCH: """watch, monitor, caution, warning, marginal, borderline, fair, questionable, suspect, investigate,
        slight, minor, moderate, deteriorated, attention, regular, vigilar, precaución, atenção, à surveiller,
        moyen, beobachten, grenzwertig, auffällig, 注意, 轻微""",
    ABNORMAL: """abnormal, fail, failed, bad, very bad, poor, unsatisfactory, unacceptable, not OK, NOK, defective,
        faulty, damaged, severe, obvious, major, critical, alarm, anormal, malo, ruim, mauvais, rechazado,
        reprovado, non conforme, no conforme, não conforme, schlecht, n.i.O., nicht in Ordnung, nicht bestanden,
        异常, 不合格, 严重""",
}
VERDICTS = _table(VERDICT_WORDS)
YES_OR_NO = _table({1: "1, 1.0, yes, y, true, t, x, sí, sim, oui, ja, wahr, vrai, 是", 0: "0, 0.0, no, n, false, f"})
YES_OR_NO |= _table({0: "não, non, nein, falsch, faux, 否"})
# "Yes" is bad news only under a header that names a defect.
DEFECTS = ("partial_discharge_verdict", "coil_displacement_verdict", "insulator_damage_verdict", "degradation_verdict")
PRESENCE = _table(
    {ABNORMAL: "yes, y, true, present, detected, sí, sim, oui, ja, 有", NORMAL: "no, n, false, absent, 无"}
)
PRESENCE |= _table({NORMAL: "none, nil, ND, não, non, nein, keine"})
GRADE_WORDS = {squashed(label): grade for grade, label in enumerate(GRADE_NAMES, 1)}
CRITICALITY = _table({1: "very low", 2: "low", 3: "medium, normal", 4: "high", 5: "very high, critical"})
IN_SERVICE = YES_OR_NO | _table(
    {
        1: "in service, in, active, energised, energized, operating, online, en servicio, em serviço, en service, 在运",
        0: """out of service, out, not in service, inactive, de-energised, de-energized, retired, scrapped, spare,
            decommissioned, removed, fuera de servicio, fora de serviço, hors service, außer Betrieb, 退役, 停运""",
    }
)

_TRANSFORMER = re.compile(
    r"trans ?form|trafo|变 压 器|主 变|\b(xfmr|xfrm|xmfr|xfr|trn|trf|tr|tx|gsu|auto|power|distribution|main)\b"
)
_NOT_TRANSFORMER = re.compile(
    r"\b(o?ltc|uz|div|sel|ocb|cb|gcb|brk|bkr|ct|vt|pt|cvt|bsh|bush|reg|svr|rea|cbl|sw|unidentified|drum|tanker)\b"
    r"|tap ?chang|\bdiverter|selector|breaker|bushing|reactor|regulator|recloser|cable|switch|capacitor"
    r"|(current|voltage|potential|instrument) transf|conmutador|cambiador|comutador|interruptor|disjuntor|bucha|reator"
    r"|regleur|changeur|disjoncteur|traversee|stufenschalter|lastumschalter|wandler|durchfuhrung|drossel"
    r"|开 关|断 路 器|套 管|互 感 器|电 抗 器"
)
# Stricter, for text that need not be a kind of apparatus at all: a sheet's name, a heading, any column's cells.
MAIN_TANK = r"(?i)^(main([ -]?tank)?|tank|transformer|xfmr|trn)$"
TAP_CHANGER = (
    r"(?i)^(dga[ _-]*)?(o?ltc|(on[ -])?(load )?tap[ -]?changer|diverter|selector)s?"
    r"([ _-]+(switch|tank|compartment|oil|dga|gas|samples|results|data|\d+|[abc]))?$"
)
_FITTED_WITH = re.compile(r"\b(with|without|w|con|sin|com|sem|avec|sans|mit|ohne)\b.*")


def choice_named(item: Item, text: str) -> int | None:
    """Its position among the item's choices. For a flag, 0 is no and 1 is yes."""
    key = squashed(text)
    if item.kind == "flag" and key in YES_OR_NO:
        return YES_OR_NO[key]
    for position, (choice, pattern) in enumerate(item.choices.items()):
        if key == squashed(choice) or re.search(pattern, key):
            return YES_OR_NO[choice] if item.kind == "flag" else position
    return None


def apparatus_named(text: str) -> Literal["transformer", "other", "unknown", ""]:
    if squashed(text) in MISSING:
        return ""
    words = _FITTED_WITH.sub("", " ".join(tokens(text)))
    if _NOT_TRANSFORMER.search(words):
        return "other"
    return "transformer" if _TRANSFORMER.search(words) else "unknown"
