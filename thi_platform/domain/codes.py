"""The small numbers that stand for names in stored input lists."""

import zlib

from thi_platform.domain.measurements import NAMES

# Stored by position, so only ever appended to.
SOURCES = ("measured", "derived", "imputed")
# Taken from the name, so that a new catalogue entry moves no stored code.
MEASUREMENT_CODES = {name: zlib.crc32(name.encode()) % 2**15 for name in NAMES}
