"""The one catalogue of nameplate items. An entry here is read from files, stored, and shown in `thi.units`."""

from datetime import date

from thi_platform.domain.items import Item
from thi_platform.domain.risk_items import RISK_ITEMS

# fmt: off
ITEMS = (
    Item("serial_number", "serial number", "text", "The maker's serial number",
         "serialnum, serial no, serial, s/n, transformer serial number, transformer serial no, transformer serial"),
    Item("station", "station", "text", "Where it stands",
         "substation, substn_name, substation name, station name, site, site name, ~location"),
    Item("maker", "maker", "text", "Its manufacturer", "manufacturer, mfr, make, mfg, manuf, ~brand"),
    Item("year_built", "year built", "whole", "The year of manufacture",
         "year_mfg, year of manufacture, year manufactured, manufacture year, manufacturing year, mfg year, mfr year, "
         "build year, built, YOM, date of manufacture, manufacture date, mfg date, manufactured, year of mfg, "
         "manufacturing date, year of construction, construction year, yr built, yr mfg, mfg yr, vintage",
         low=1880, high=date.today().year + 1, grades=True),
    Item("rated_kv", "rated voltage", "number", "The rated voltage that sets its class (kV)",
         "rated voltage, primary voltage, primary kv, HV kv, HV voltage, voltage class, kv class, kv rating, "
         "nominal voltage, voltage rating, high voltage, ~voltage",
         "kV", 0.1, 1200, grades=True),
    Item("fluid", "fluid", "choice", "mineral, ester, soybean, sunflower, synthetic, silicone or other",
         "fluidtype, oil type, liquid type, insulating fluid, insulating liquid, type of oil",
         choices={
             "synthetic": "(synth|sintet)[a-z]*ester|ester[a-z]*(synth|sintet)|7131|envirotemp(200|360)|合成酯"
                          "|nycodiel",
             "sunflower": "sunflower|girass?ol|tournesol|sonnenblum|biotemp",
             "soybean": "fr3|soy|soja|en1215",
             "ester": "ester|midel|envirotemp|vegeta|pflanz|rapeseed|酯|植物",
             "silicone": "silic|silik|硅",
             "other": "askarel|pcb|rtemp|wecosol|other",
             "mineral": "miner|naphth|nafte|paraf|nytro|diala|矿物|минерал|трансформаторное|madeni|khoang"
                        "|^(aceite|oleo|huile|ol|olio|minyak)$|^(transformer|insulating|(un|non)?inhibited)?(oil|mo)$"
                        "|^(un|non)?inhibited$",
         }, default="mineral", grades=True),
    Item("in_service", "in service", "flag", "What the equipment list says; true unless a file says otherwise",
         "service status, operating status, energised, energized", default=True),
    Item("criticality", "criticality", "whole", "From 1 to 5, the most critical", unit="grade", low=1, high=5),
    Item("rated_mva", "rated power", "number", "The highest rated power (MVA)",
         "rated power, power rating, MVA rating, MVA ratings, kVA rating, kVA ratings, rated kVA, rated capacity, "
         "nominal power, max MVA, top MVA, ~rating, ~capacity, ~power, ~size",
         "MVA", 0.001, 3000),
    Item("secondary_kv", "secondary voltage", "number", "The rated voltage of the low-voltage winding (kV)",
         "secondary voltage, LV kv, LV voltage, low voltage, sec kv, sec voltage", "kV", 0.05, 1200),
    Item("circuit", "circuit", "text", "The circuit, bay or feeder that it serves",
         "circuit name, circuit id, ~feeder, ~feeder name, ~bay, ~bay name"),
    Item("preservation", "preservation", "choice", "sealed or breathing: whether air reaches the oil",
         "oil preservation, oil preservation system, preservation system, preservation type, oilpres, breathing, "
         "breathing type, breather type, ~tank type, ~conservator type",
         choices={
             "sealed": "(?<!un)(?<!not)(?<!non)seal|hermet|ermetic|nitrogen|^n2|blanket|sellad|selad|密封|гермет"
                       "|(?<!without)(?<!no)(bladder|membran|diaphragm|aircell|bag)|closed|inert|^cops$|no[nt]breath",
             "breathing": "breath|open|free|unsealed|no[tn]sealed|atmend|respir|abiert|abert|silicagel|dess?icc?|开放"
                          "|without|^conservator$",
         }, grades=True),
    Item("paper_type", "paper type", "choice", "kraft, upgraded (thermally upgraded kraft) or aramid",
         "paper, type of paper, insulation paper, insulating paper, winding paper, ~insulation type",
         choices={
             "kraft": "(non|not|no)(thermally)?upgraded|^n(on?)?tu|^55c?(rise)?$"
                      "|^(plain|standard|normal)?kraft(paper)?$|^(plain|standard|normal|cellulose)(paper)?$",
             "upgraded": "upgraded|^tu[kp]?(paper|kraft)?$|insuldur|termoestab|^65c?(rise)?$",
             "aramid": "aramid|nomex",
         }, grades=True),
    Item("inhibited", "inhibited oil", "flag", "Whether the oil was supplied with an oxidation inhibitor",
         "inhibited oil, oil inhibited, is inhibited",
         choices={"no": "(un|non|not|nao|no)inh?ib", "yes": "inh?ib"}, grades=True),
    Item("tap_changer_type", "tap changer type", "choice", "vacuum, non-diverter, selector, resistive or diverter",
         "LTC type, OLTC type, type of tap changer",
         choices={
             "vacuum": "vacu|vakuum|vacio|真空|^(rmv|uvt|lrt[25]00|397|vuc|vv|vr[cdefgmsx])",
             "non-diverter": "non?diverter|arcingtap|selectorswitch|^(tlh|550)",
             "selector": "selector",
             "resistive": "resist|^(m|uz[def].*)$",
             "diverter": "diverter|^(tc546|tc25|utt|urs|rmt|lrt48|lrt83)",
         }, grades=True),
    Item("tap_changer_model", "tap changer model", "text", "The tap changer's model, which finds its sisters",
         "LTC model, OLTC model", grades=True),
    Item("tap_changer_shares_oil", "tap changer shares oil", "flag",
         "Whether the tap changer's oil or gas reaches the main tank",
         "LTC shares oil, OLTC shares oil, shared oil, communicating OLTC, communicating LTC", grades=True),
    *RISK_ITEMS,
)
# fmt: on

NAMEPLATE = {item.name: item for item in ITEMS}
DEFAULTS = {item.name: item.default for item in ITEMS if item.default is not None}
FLEET_ITEMS = tuple(item for item in ITEMS if item.grades or item.kind != "text")
"""The columns of `Fleet.units`. Mere names are left out, since a million of them are slow to carry."""
