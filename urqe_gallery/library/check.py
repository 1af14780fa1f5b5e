"""Verifying a library, and clearing the way for whatever must be derived again."""

from urqe_gallery.errors import DamagedLibraryError
from urqe_gallery.library.database import EACH, listed
from urqe_gallery.library.derived import TABLES
from urqe_gallery.library.identity import settle
from urqe_gallery.library.store import Store
from urqe_gallery.library.words import prune_words


def verify(store: Store) -> None:
    """Refuse a library whose own records are damaged."""
    try:
        is_whole = store.database.column("PRAGMA integrity_check") == ["ok"]
        is_whole &= not store.database.rows("PRAGMA foreign_key_check")
    except DamagedLibraryError:
        is_whole = False
    if not is_whole:
        raise DamagedLibraryError(store.backups.offer())


def mend_derived(store: Store) -> list[str]:
    """Queue missing thumbnails and vectors for the next scan, and say what was wrong."""
    findings = []
    if not store.derived.database.is_sound():
        findings.append("The store of thumbnails and vectors was damaged, and was made again.")
        store.derived.reset()
        store.adopt_derived()
    with store.write() as connection:
        prune_words(connection)
        stored = {
            table: set(store.derived.database.column(f"SELECT key FROM {table}"))
            for table in TABLES
        }
        query = "SELECT fingerprint FROM files WHERE picture AND state != 'deleted'"
        needed = {each for (each,) in connection.execute(query)}
        lacking = needed - (stored["thumbnails"] & stored["colour"] & stored["palette"])
        query = "SELECT fingerprint FROM pictures WHERE model IS NOT NULL"
        understood = {each for (each,) in connection.execute(query)}
        vague = understood - stored["meaning"] | lacking
        unstamp = f"UPDATE files SET stamp = NULL WHERE fingerprint IN {EACH}"
        connection.execute(unstamp, (listed(lacking),))
        reopen = f"UPDATE pictures SET model = NULL WHERE fingerprint IN {EACH}"
        connection.execute(reopen, (listed(vague),))
        settle(connection, [each for (each,) in connection.execute("SELECT id FROM pictures")])
        in_use = "SELECT fingerprint FROM fingerprints UNION ALL SELECT key FROM words"
        kept = {each for (each,) in connection.execute(in_use)} - lacking
    store.derived.delete(set().union(*stored.values()) - kept)
    if vague:
        findings.append(f"{len(vague):,} pictures lacked a thumbnail or a vector.")
    return findings
