"""A ledger store in memory. The rules above it are the real ones."""

from pressonce.ledger import Record


class Contents:
    """What one ledger holds. Records are kept as stored, so that each reader gets its own."""

    def __init__(self, *, has_one_clock):
        self.has_one_clock = has_one_clock
        self.stored = {}
        self.leases = {}
        self.facts = {}


class Store:
    """One process's connection to a ledger. Each transaction happens in one instant."""

    name = "simulated"

    def __init__(self, contents, process, delay):
        self.has_one_clock = contents.has_one_clock
        self.has_cheap_writes = contents.has_one_clock  # git has neither
        self._contents = contents
        self._process = process
        self._delay = delay

    def write(self, work):
        self._process.sleep(self._delay())
        return work(self)

    read = write

    def close(self):
        pass

    @property
    def now(self):
        return 1000 + (self._process.scheduler.now if self.has_one_clock else self._process.now())

    def records(self, destination, **having):
        stored = self._contents.stored
        for key in having.pop("key", None) or list(stored):
            index, text = stored.get(key, (None, None))
            if index and all(index[name] in values for name, values in having.items()):
                yield Record.model_validate_json(text)

    def put(self, destination, records):
        for record in records:
            text = record.model_dump_json(by_alias=True, exclude_defaults=True)
            self._contents.stored[record.key] = (record.index(), text)

    def log(self, events):
        pass

    def leases(self):
        return dict(self._contents.leases)

    def set_lease(self, holder, until):
        if until is None:
            self._contents.leases.pop(holder, None)
        else:
            self._contents.leases[holder] = until

    def facts(self, destination, login):
        return dict(self._contents.facts.get(login, {}))

    def set_facts(self, destination, login, facts):
        merged = self.facts(destination, login) | dict(facts)
        self._contents.facts[login] = {name: fact for name, fact in merged.items() if fact}
