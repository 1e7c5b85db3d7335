"""The names of the fault zones."""

FAULTS = {
    "PD": "partial discharge",
    "D1": "low-energy discharge",
    "D2": "high-energy discharge (arcing)",
    "DT": "discharge and overheating",
    "T1": "overheating under 300 °C",
    "T2": "overheating at 300-700 °C",
    "T3": "overheating over 700 °C",
    "S": "stray gassing of the oil",
    "O": "overheating under 250 °C, without carbonised paper",
    "C": "overheating that may have carbonised paper",
    "T2-H": "overheating at 300-700 °C, in the oil alone",
    "T3-H": "overheating over 700 °C, in the oil alone",
    "ND": "not determined",
}
