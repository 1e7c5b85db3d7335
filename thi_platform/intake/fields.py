"""The columns that are not measurements: what identifies a row, and the nameplate."""

from dataclasses import replace

from thi_platform.domain.measurements import Measurement
from thi_platform.domain.nameplate import ITEMS, Item

# Where a file has several columns for a field, the one named earliest here is read.
# fmt: off
FIELDS: dict[str, tuple[str, ...]] = {
    "unit_id": (
        "unit_id, equipnum, transformer id, xfmr id, trafo id, tx id, asset id, equipment id, equip id, apparatus id",
        "transformer no, transformer number, equipment no, equipment number, equipment num, equip no, asset no",
        "asset number, unit no, unit number, xfmr no, tx no, asset tag, equipment tag, transformer tag, asset code",
        "equipment code, transformer code, unit code, plant no, plant number, device id, transformer ref, asset ref",
        "id transformador, id del transformador, id do transformador, id equipo, id del equipo, id equipamento",
        "id do equipamento, código del equipo, código de equipo, código do equipamento, número de equipo, n equipo",
        "número do equipamento, id transformateur, id équipement, n transformateur, n équipement, Trafo Nr",
        "Trafonummer, Transformator Nr, Transformator ID, Equipmentnummer, Anlagennummer, Gerätenummer",
        "设备编号, 变压器编号, 设备编码, 设备ID, 主变编号",
        "transformer, transformer name, xfmr, trafo, tx, asset, asset name, equipment, equipment name, unit name",
        "transformador, equipo, equipamento, transformateur, équipement, appareil, Transformator, Betriebsmittel",
        "Gerät, 设备名称, 变压器, 变压器名称, 设备, unit, unidad, unidade, unité, Einheit, apparatus, device",
        "~tag, ~designation, ~repère, ~identifiant, ~identificación, ~identificação, ~código, ~id, ~name",
    ),
    "sampled_on": (
        "sampled_on, sample date, sampling date, date sampled, date of sample, date of sampling, sampled, sampled at",
        "sample dt, sample date time, sample timestamp, collection date, date collected, collected, collected on",
        "date taken, sample taken, date drawn, draw date, fecha de muestreo, fecha muestreo",
        "fecha de muestra, fecha muestra",
        "fecha de la muestra, fecha de toma, fecha de toma de muestra, fecha de extracción, data da coleta",
        "data de coleta, data coleta, data da amostra, data da amostragem, data de amostragem, data de colheita",
        "date de prélèvement, date du prélèvement, date prélèvement, date d'échantillonnage, Probenahmedatum",
        "Probennahmedatum, Probenahme, Probendatum, Entnahmedatum, Datum der Probenahme, Probenahme am",
        "取样日期, 采样日期, 取样时间, 采样时间",
        "date, date time, date and time, timestamp, fecha, fecha y hora, data, data hora, Datum, Zeitstempel, 日期",
        "test date, date tested, tested on, date of test, inspection date, inspected on, reading date, graded on",
        "measurement date, measured on, assessment date, fecha de ensayo, fecha de prueba, data do ensaio",
        "date d'essai, Prüfdatum, Messdatum, 试验日期, 检测日期, analysis date, date analysed, date analyzed",
        "date of analysis, fecha de análisis, data da análise, date d'analyse, Analysedatum, 分析日期",
    ),
    "time": (
        "time, sample time, sampling time, reading time, time sampled, time of day, hora, heure, Uhrzeit, Zeit, 时间",
    ),
    "sample_id": (
        "sample_id, sample number, sample no, lab sample id, lab sample no, número de muestra, número da amostra",
        "numéro d'échantillon, Probennummer, Proben Nr, 样品编号",
    ),
    "apparatus": (
        "apprtype, apparatus type, equipment type, equip type, asset type, device type, tipo de equipo",
        "tipo de equipamento, type d'équipement, type d'appareil, Gerätetyp, Geräteart, 设备类型",
        "~type, ~equipment category, ~equipment class, ~asset class, ~tipo, ~Typ, ~类型",
    ),
    "compartment": (
        "compartment, oil compartment, tank, tank name, compartimento, compartiment",
        "~sample point, ~sampling point, ~samplept, ~sample location, ~sampled from, ~sample source",
        "~punto de muestreo, ~ponto de coleta, ~point de prélèvement, ~Entnahmestelle, ~取样部位, ~取样位置",
    ),
    "source": ("data source, reading source, result source, source type, ~source, ~origin, ~sample type, ~series",),
    "exclude": ("exclude, excluded",),
    "test": (
        "test, test name, parameter, parameter name, analyte, measurement, property, determinand, gas, gas name",
        "component, compound, analysis, variable, test code, test type, ensayo, prueba, parámetro, ensaio, essai",
        "paramètre, gaz, Prüfung, Messgröße, Kenngröße, 项目, 检测项目, 试验项目, 组分",
    ),
    "value": (
        "value, result value, measured value, test value, result, test result, reading, concentration, valor",
        "resultado, valeur, résultat, Wert, Messwert, Ergebnis, 数值, 结果, 检测值, 检测结果, 试验结果, 含量",
    ),
    "uom": (
        "uom, unit of measure, units of measure, unit of measurement, measurement unit, result unit, result units",
        "value unit, units, unidad de medida, unidades, unidade de medida, unité de mesure, Maßeinheit, 单位",
    ),
    "method": ("method, test method, standard, método, méthode, Methode, Verfahren, norma, norme, Norm, 方法",),
    "qualifier": ("qualifier, result qualifier, operator, prefix, sign, flag",),
    "kv_ratings": ("kv_ratings",),
    "serial_number": (
        "número de serie, n de serie, no de serie, n serie, numéro de série, Seriennummer",
        "Serien Nr, Fabriknummer, Fabr Nr, 出厂编号, 序列号",
    ),
    "station": ("subestación, subestação, poste, Umspannwerk, Standort, 变电站, 变电站名称, ~ubicación",),
    "maker": ("fabricante, fabricant, constructeur, Hersteller, 制造厂, 生产厂家",),
    "year_built": (
        "año de fabricación, ano de fabricação, année de fabrication, Baujahr, 出厂年份, 制造年份, 出厂日期",
    ),
    "rated_kv": (
        "tensión nominal, tensão nominal, tension nominale, tension assignée",
        "Nennspannung, Bemessungsspannung, Oberspannung, 额定电压, 电压等级",
    ),
    "fluid": ("tipo de aceite, fluido, tipo de óleo, type d'huile, fluide, Öltyp, Ölsorte, Isolierflüssigkeit, 油种",),
    "in_service": ("en servicio, em serviço, en service, in Betrieb, 运行状态",),
    "criticality": ("criticidad, criticidade, criticité, Kritikalität",),
}
# fmt: on
FIELDS |= {item.name: (item.name, *filter(None, [item.aliases]), *FIELDS.get(item.name, ())) for item in ITEMS}

NAMEPLATE_TEXT = tuple(item.name for item in ITEMS if item.kind == "text")


def _as_number(item: Item) -> Measurement:
    high = {"flag": 1, "choice": len(item.choices) - 1}.get(item.kind, item.high)
    return Measurement(item.name, item.title, item.unit, "context", item.low, high, "neither", 1, item.description)


# Held as numbers while they are checked, like any measurement. A choice is held as its position.
NAMEPLATE_NUMBERS = {item.name: _as_number(item) for item in ITEMS if item.kind != "text"}
NAMEPLATE_NUMBERS["kv_ratings"] = replace(NAMEPLATE_NUMBERS["rated_kv"], name="kv_ratings")
NAMEPLATE = (*NAMEPLATE_TEXT, *NAMEPLATE_NUMBERS)
