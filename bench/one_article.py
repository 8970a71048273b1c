"""One article for a site that the ledger knows: the call that orchestrators make."""

import floors
import table
from inputs import illustrated, new_queue, unique_name
from rig import Rig
from sampling import in_turns


def one():
    # The delay is long, so that requests which were sent together overlap for certain.
    with Rig("One article, known site", delay=0.4) as rig:
        costs = _plain(rig)
        table.count("stock", costs, "round_trips", floors.PLAIN_ROUND_TRIPS)
        table.count("stock", costs, "requests", floors.PLAIN_REQUESTS)
        for terms, costs in _with_terms(rig).items():
            table.count(f"stock, {terms}", costs, "round_trips", floors.TERMS_ROUND_TRIPS)
            table.count(f"stock, {terms}", costs, "requests", floors.TERMS_REQUESTS)
        table.count("stock, rerun", _rerun(rig), "requests", floors.RERUN_REQUESTS)
        with rig.site.companion():
            table.count("companion", _plain(rig), "requests", floors.COMPANION_REQUESTS)
            for terms, costs in _with_terms(rig).items():
                table.count(f"companion, {terms}", costs, "requests", floors.COMPANION_REQUESTS)
            table.count("companion, rerun", _rerun(rig), "requests", floors.RERUN_REQUESTS)

        # A lookup needs more requests once the site has a few hundred posts.
        rig.database.fill(1000)
        costs = _plain(rig)
        table.count("stock, a site of 1,000 posts", costs, "round_trips")
        table.count("stock, a site of 1,000 posts", costs, "requests")


def media():
    def ours():
        return rig.by_both(
            lambda caller: rig.new_by(caller, illustrated(rig.folder), rig.known_ledger())
        )

    def with_companion():
        with rig.site.companion():
            return ours()

    def script():
        return rig.new_by_script("whole_article", illustrated(rig.folder))

    with Rig("3 new images and 5 new terms, known site", delay=0.2) as rig:
        with rig.undelayed():
            script()  # PHP compiles its image code
        stock, companion, theirs = in_turns(ours, with_companion, script)
        table.speedup("stock", stock, "sequential script", theirs, floors.MEDIA)
        table.speedup("companion", companion, "sequential script", theirs, floors.MEDIA_COMPANION)


def _plain(rig):
    return rig.by_both(lambda caller: rig.new_by(caller, new_queue(1), rig.known_ledger()))


def _with_terms(rig):
    """Return the costs with terms that the site has, by whether the ledger has met them too."""

    def publish(caller, ledger):
        return rig.new_by(caller, new_queue(1, **terms), ledger)

    terms = {"tags": [unique_name(), unique_name()], "categories": [unique_name()]}
    has_met_them = rig.known_ledger(new_queue(1, **terms))
    met = rig.by_both(lambda caller: publish(caller, has_met_them))
    unmet = rig.by_both(lambda caller: publish(caller, rig.known_ledger()))
    return {"2 existing tags and a category": met, "the same terms, new to the ledger": unmet}


def _rerun(rig):
    def measure(caller):
        queue = new_queue(1)
        ledger = rig.known_ledger(queue)
        return rig.rerun_by(caller, queue, ledger)

    return rig.by_both(measure)
