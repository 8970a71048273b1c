"""A post is edited, approved and taken down, by messages that come late and twice."""

from dataclasses import replace
from functools import partial

from pressonce import Article, Conflict, Deferred, PressonceError, key_for
from pressonce._util import clock
from simulation.site import Broken
from simulation.world import GRACE, SKEW, Settings, World

JOB = "job 0"


class Life(World):
    person_actions = ("title", "text", "extra", "unpublish", "trash")

    def draw_settings(self):
        settings = Settings.draw(self.chance)
        # With separate ledgers, only a conditional write keeps two changes in order.
        is_conditional = settings.ledgers > 1 or self.chance.random() < 0.2
        return replace(settings, jobs=1, is_conditional=is_conditional, slows_down=False)

    def play(self):
        self.trace(self.settings)
        chance = self.chance
        messages = self._messages()
        gap = chance.choice([0.05, 1, GRACE])
        for revision, message in enumerate(messages, 1):
            for delay in (0, chance.uniform(0, 4 * gap)):
                ledger = chance.choice(self.ledgers)
                deliver = partial(self._deliver, revision, message, ledger)
                self._process().start(deliver, revision * gap + delay)
        for _ in range(self.settings.person_acts):
            self.scheduler.at(chance.uniform(0, (len(messages) + 2) * gap), self._person)
        self._run()

        self.site.is_healthy = True
        delay = 0 if self.settings.has_one_clock else 2 * SKEW
        self._process().start(partial(self._finish, messages), delay)
        self._run()

    def _messages(self):
        """Each is a status to set, or the fields of an article."""
        chance = self.chance
        status = chance.choice(["draft", "draft", "publish"])
        fields = {"title": "Title", "html": "Text.", "extra": "a", "status": status}
        messages = [fields]
        for number in range(chance.randint(1, 3)):
            if chance.random() < 0.4:
                messages.append(chance.choice(["publish", "publish", "draft", "trash"]))
                continue
            names = chance.sample(["title", "html", "extra"], chance.randint(1, 3))
            fields = fields | {name: f"{fields[name]} {number}" for name in names}
            if chance.random() < 0.3:
                fields["status"] = "publish"
            messages.append(fields)
        return messages

    def _deliver(self, revision, message, ledger):
        publisher = self._publisher(clock.current.get(), ledger)
        started = self.scheduler.now
        try:
            if isinstance(message, str):
                result = publisher.set_status(JOB, message, revision=revision)
            else:
                article = Article(
                    title=message["title"],
                    html=message["html"],
                    custom_fields={"extra": message["extra"]},
                    status=message["status"],
                    revision=revision,
                )
                result = publisher.publish(article, job_id=JOB, if_changed="update")
        except PressonceError as error:
            result = error
        self._check(result, started)
        return result

    def _finish(self, messages):
        """The queue delivers everything once more, in order, and the last message then holds."""
        ledger = self.chance.choice(self.ledgers)
        for revision, message in enumerate(messages, 1):
            result = self._deliver(revision, message, ledger)
        key = key_for(JOB)
        if key in self.disturbed or key in self.site.discarded:
            return
        if isinstance(result, Deferred):
            raise Broken(f"the last message does not end: {result}")
        [post] = [post for post in self.site.posts.values() if not post.token]
        if isinstance(message, str):
            expected = {"status": message}
        elif post.status == "trash" or (
            isinstance(result, Conflict) and "set-status" in str(result)
        ):
            return  # an update neither restores a post nor, in doubt, makes it public
        else:
            expected = {
                "title": message["title"],
                "text": message["html"],
                "extra": message["extra"],
            }
        if {name: getattr(post, name) for name in expected} != expected:
            raise Broken(f"nobody touched the post, and it is not as last asked: {result!r}")
