"""The jobs that wait for a person."""

from pressonce.destinations.protocol import Destination
from pressonce.ledger import Ledger, Record, Transaction


def held_jobs(destination: Destination, ledger: Ledger) -> list[Record]:
    def read(transaction: Transaction) -> list[Record]:
        held = list(transaction.records(ledger.destination, state=["held"]))
        if destination.kind == "one-shot":
            # Their workers died in mid-send, and no run has come by since.
            leases = transaction.leases()
            held += [
                record.model_copy(
                    update={"state": "held", "note": "It was being sent when its worker died."}
                )
                for record in transaction.records(ledger.destination, state=["unfinished"])
                if record.intent.promote_sent_for
                and leases.get(record.holder or "", 0) < transaction.now
            ]
        return held

    return ledger.store.read(read)
