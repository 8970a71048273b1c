"""Making a ledger's tables, and bringing those of format 1 up to format 2.

Format 2 adds the table of site facts, and fields to the records. Every new field has a default,
so no row is rewritten. But a release that reads only format 1 would drop those fields from each
record that it saves, so it must be kept from writing.
"""

import sqlalchemy as sa

from pressonce.ledger.records import FORMAT
from pressonce.ledger.sql_tables import format_table, metadata

# A worker of format 1 checks the format only when it starts. But it begins every write by setting
# the version to itself, so a trigger on that stops one that is already running. It quotes this
# text, and the word "denied" makes it give up where it would otherwise retry.
_REFUSAL = "writing is denied, as it now has format 2. Upgrade pressonce on this worker"
_REFUSE_OLDER_WRITERS = {
    "sqlite": [
        f"""CREATE TRIGGER pressonce_refuse_format_1 BEFORE UPDATE ON pressonce_format
        WHEN NEW.version = OLD.version BEGIN SELECT RAISE(ABORT, '{_REFUSAL}'); END""",
    ],
    "postgresql": [
        f"""CREATE OR REPLACE FUNCTION pressonce_refuse_format_1() RETURNS trigger
        LANGUAGE plpgsql AS $$ BEGIN RAISE EXCEPTION '{_REFUSAL}'; END $$""",
        """CREATE TRIGGER pressonce_refuse_format_1 BEFORE UPDATE ON pressonce_format
        FOR EACH ROW WHEN (NEW.version = OLD.version)
        EXECUTE FUNCTION pressonce_refuse_format_1()""",
    ],
}


def create(connection: sa.Connection) -> None:
    """Make an empty ledger, inside the caller's transaction."""
    metadata.create_all(connection)
    connection.execute(sa.insert(format_table).values(version=FORMAT))


def upgrade_from_1(connection: sa.Connection) -> None:
    """Migrate a ledger, inside the caller's transaction."""
    # The trigger comes first. Making it waits for the older writers, and on PostgreSQL that would
    # be a deadlock if one of them were waiting for the version's row.
    for statement in _REFUSE_OLDER_WRITERS[connection.dialect.name]:
        connection.exec_driver_sql(statement)
    metadata.create_all(connection)
    connection.execute(sa.update(format_table).values(version=FORMAT))
