"""The ledger of files, and their originals."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from psycopg.types.json import Jsonb

from thi_platform.errors import NotFoundError
from thi_platform.store.connection import Connection
from thi_platform.store.units import Row, rows
from thi_platform.store.usable import LISTED

# `thi files` lists the ledger without loading Arrow.
if TYPE_CHECKING:
    import pyarrow as pa

_PART_BYTES = 8 << 20
# A unit's result counts its issues.
_RESCORE = "UPDATE thi_data.units SET revision = revision + 1 WHERE unit_id"
RELIES_ON_SERIALS = "(report -> 'relies_on_serials')::boolean"
_ENTRY = f"SELECT file_id, name, status, profile, sha256 IS NOT NULL, {RELIES_ON_SERIALS} IS TRUE FROM thi_data.files"


@dataclass(frozen=True)
class Entry:
    file_id: int
    name: str
    status: str
    profile: str
    is_kept: bool = True
    relies_on_serials: bool = False


def find(db: Connection, sha256: str | None, given: str) -> Entry | None:
    """The newest entry with this content."""
    row = db.execute(f"{_ENTRY} WHERE sha256 = %s AND given = %s ORDER BY file_id DESC", (sha256, given)).fetchone()
    return Entry(*row) if row else None


def entry(db: Connection, file_id: int) -> Entry:
    if row := db.execute(f"{_ENTRY} WHERE file_id = %s::numeric", (file_id,)).fetchone():
        return Entry(*row)
    raise NotFoundError("file", f"There is no file {file_id}.")


def is_corrected_since(db: Connection, file_id: int, but_by: list[str]) -> bool:
    """Whether a later file in force, with none of those hashes, may have changed what this one said."""
    query = """
        SELECT FROM thi_data.files
        WHERE file_id > %s AND status = 'loaded' AND corrects AND sha256 <> ALL(%s::text[]) LIMIT 1"""
    return db.execute(query, (file_id, but_by)).rowcount > 0


def report_of(db: Connection, file_id: int) -> dict[str, Any]:
    """As it was when the file was last read."""
    return db.execute("SELECT report FROM thi_data.files WHERE file_id = %s", (file_id,)).fetchall()[0][0]


def newest(db: Connection, most: int) -> list[Row]:
    return rows(db, "SELECT * FROM thi.source_files ORDER BY loaded_at DESC, file_id DESC LIMIT %s", (most,))


def add(db: Connection, name: str, copy: Path | None = None, sha256: str | None = None, given: str = "") -> int:
    """Enters a file as refused, until `settle` says otherwise, and keeps its content."""
    query = """
        INSERT INTO thi_data.files (name, sha256, given, size_bytes, status) VALUES (%s, %s, %s, %s, 'refused')
        RETURNING file_id"""
    file_id = db.execute(query, (name, sha256, given, copy and copy.stat().st_size)).fetchall()[0][0]
    if copy:
        import pyarrow as pa

        with copy.open("rb") as stream:
            for part, content in enumerate(iter(lambda: stream.read(_PART_BYTES), b"")):
                packed = pa.compress(content, "zstd", asbytes=True)
                db.execute(
                    "INSERT INTO thi_data.file_parts VALUES (%s, %s, %s, %b)", (file_id, part, len(content), packed)
                )
    return file_id


def original(db: Connection, file_id: int) -> Iterator[bytes]:
    import pyarrow as pa

    query = "SELECT size_bytes, zstd FROM thi_data.file_parts WHERE file_id = %s ORDER BY part"
    for size, packed in db.cursor().stream(query, (file_id,), binary=True):
        yield pa.decompress(packed, size, "zstd", asbytes=True)


def settle(db: Connection, file_id: int, profile: str, report: dict[str, Any]) -> None:
    query = """
        UPDATE thi_data.files SET name = %(name)s, status = %(status)s, error = %(error)s, profile = %(profile)s,
            report = %(report)s, loaded_at = now(), withdrawn_at = NULL, to_reread = false
        WHERE file_id = %(file_id)s"""
    db.execute(query, report | {"file_id": file_id, "profile": profile, "report": Jsonb(report)})
    if report["error"]:
        clear_issues(db, file_id)
        _add_file_issue(db, file_id, report["error"])


def correct_report(db: Connection, file_id: int, report: dict[str, Any]) -> None:
    db.execute("UPDATE thi_data.files SET report = %s WHERE file_id = %s", (Jsonb(report), file_id))


def _add_file_issue(db: Connection, file_id: int, cause: str) -> None:
    db.execute("INSERT INTO thi_data.issues (file_id, scope, cause) VALUES (%s, 'file', %s)", (file_id, cause))


def mark_withdrawn(db: Connection, file_id: int) -> None:
    db.execute("UPDATE thi_data.files SET status = 'withdrawn', withdrawn_at = now() WHERE file_id = %s", (file_id,))


def sign(db: Connection, file_id: int, column: Literal["loaded_by", "withdrawn_by"], who: str) -> None:
    db.execute(f"UPDATE thi_data.files SET {column} = %s WHERE file_id = %s", (who, file_id))


def clear_issues(db: Connection, file_id: int, but_of_units: bool = False) -> None:
    """And its unread results. Doubts about a unit's id arise only as it is first loaded, so they can be kept."""
    gone = """WITH gone AS (
        DELETE FROM thi_data.issues WHERE file_id = %s AND NOT (%s AND scope = 'unit') RETURNING unit_id)"""
    db.execute(f"{gone} {_RESCORE} = ANY(ARRAY(SELECT DISTINCT unit_id FROM gone))", (file_id, but_of_units))
    keys = db.execute("DELETE FROM thi_data.unread WHERE file_id = %s RETURNING unit_key", (file_id,)).fetchall()
    refresh(db, [key for (key,) in keys])


def refresh(db: Connection, unit_keys: list[int]) -> None:
    """Once their unread results have changed."""
    if unit_keys:
        query = f"UPDATE thi_data.units u SET revision = revision + 1, listed = {LISTED} WHERE unit_key = ANY(%s)"
        db.execute(query, (unit_keys,))


def add_issues(db: Connection, file_id: int, issues: "pa.Table") -> None:
    from thi_platform.store.bulk import write_arrow

    if len(issues):
        write_arrow(db, "thi_data.issues", with_file_id(issues, file_id))
        db.execute(f"{_RESCORE} = ANY(%s::text[])", (issues["unit_id"].unique().to_pylist(),))


def with_file_id(table: "pa.Table", file_id: int) -> "pa.Table":
    import pyarrow as pa

    return table.append_column("file_id", pa.repeat(pa.scalar(file_id, pa.int32()), len(table)))


def note_effects(db: Connection, file_id: int, has_repeats: bool, corrects: bool) -> None:
    """A file that is read a second time no longer meets what it once corrected."""
    query = """
        UPDATE thi_data.files SET has_repeats = %s, corrects = %s OR corrects AND status <> 'refused', to_reread = false
        WHERE file_id = %s"""
    db.execute(query, (has_repeats, corrects, file_id))


def later_with_repeats(db: Connection, file_id: int) -> list[Entry]:
    query = f"{_ENTRY} WHERE has_repeats AND status = 'loaded' AND file_id > %s ORDER BY file_id"
    return [Entry(*row) for row in db.execute(query, (file_id,))]


def doubt_repeats(db: Connection, file_id: int) -> None:
    """What this file gives is changing, and later files may have been left out for repeating it or its elders."""
    query = "UPDATE thi_data.files SET to_reread = true WHERE has_repeats AND status = 'loaded' AND file_id > %s"
    db.execute(query, (file_id,))


def give_up_rereading(db: Connection, file_id: int, cause: str) -> None:
    with db.transaction():
        _add_file_issue(db, file_id, cause)
        note_effects(db, file_id, True, False)


def next_to_reread(db: Connection) -> Entry | None:
    row = db.execute(f"{_ENTRY} WHERE to_reread AND status = 'loaded' ORDER BY file_id LIMIT 1").fetchone()
    return Entry(*row) if row else None
