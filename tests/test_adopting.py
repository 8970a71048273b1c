"""Taking over the posts that an older script made."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest
from support import GRACE, at, changed, edit_post, new_job, publish, run_command

from pressonce import Article, InvalidInput, Job, key_for
from pressonce.model.copy import Copy
from pressonce.upkeep.matching import pair, signs_of

NO_XMLRPC = "add_filter('xmlrpc_enabled', '__return_false');"
LONG = " ".join(f"Sentence {n} tells of thing {n * n}." for n in range(30))


def old_posts(site, jobs, **fields):
    """Publish as an older script would have, with no key. Return the posts' ids."""
    posts = [
        {"post_title": job.article.title, "post_content": job.article.html}
        | {"post_status": "publish", "post_date": "2020-01-02 03:04:05", "post_author": 1}
        | fields
        for job in jobs
    ]
    file = site.folder / "old-posts.json"
    file.write_text(json.dumps(posts))
    return site.php(
        f"$posts = wp_slash(json_decode(file_get_contents('{file}'), true));"
        "return array_map('wp_insert_post', $posts);"
    )


def snapshot(site):
    """Every row of every post and revision, and how many saves the hooks have seen."""
    return site.sql("SELECT * FROM wp_posts ORDER BY ID"), site.sql("SELECT COUNT(*) FROM witness")


def outcomes(results):
    return Counter(result.outcome for result in results)


def test_no_old_post_is_saved_or_published_again(site, proxy, publisher, connect, way):
    jobs = [new_job() for _ in range(5 if way == "xmlrpc" else 300)]
    ids = old_posts(site, jobs)
    before = snapshot(site)
    ours = publisher(destination=connect(proxy.url), grace=30)

    matches = ours.adopt(jobs)
    assert [(each.outcome, int(each.post_id)) for each in matches] == [("matched", n) for n in ids]
    assert not proxy.writes
    assert outcomes(ours.adopt(jobs, apply=True)) == {"adopted": len(jobs)}
    assert len(proxy.requests) < 60 + len(jobs)
    assert site.meta(ids[0]) == [key_for(jobs[0].job_id)]

    proxy.requests.clear()
    assert outcomes(ours.adopt(jobs, apply=True)) == {"known": len(jobs)}
    for each in (ours, publisher("lost", destination=connect(proxy.url), grace=30)):
        assert [int(receipt.post_id) for receipt in each.publish_many(jobs)] == ids
    assert not proxy.writes
    assert snapshot(site) == before


def test_the_first_update_writes_only_what_changed(site, proxy, publisher, connect):
    job = new_job(html=f"<p>{LONG}</p>", tags=["ours"])
    edited = f"<p>{LONG} An editor's word.</p>"
    [post_id] = old_posts(
        site, [job], post_content=edited, post_excerpt="Theirs.", tags_input=["ours", "theirs"]
    )
    ours = publisher(destination=connect(proxy.url))
    [match] = ours.adopt([job], apply=True)
    assert match.outcome == "adopted"
    assert "text differs" in match.warnings[0]
    proxy.requests.clear()
    assert publish(ours, job, if_changed="update").outcome == "adopted"
    assert not proxy.writes

    def stored():
        [row] = site.sql("SELECT * FROM wp_posts WHERE ID = %s", post_id)
        tags = site.php(f"return wp_list_pluck(get_the_tags({post_id}), 'name');")
        return row["post_title"], row["post_content"], row["post_excerpt"], tags

    job = changed(job, title=f"{job.article.title} II", tags=["new"])
    assert publish(ours, job, if_changed="update").outcome == "updated"
    assert stored() == (job.article.title, edited, "Theirs.", ["new", "theirs"])
    job = changed(job, html="<p>Rewritten.</p>")
    assert publish(ours, job, if_changed="update").outcome == "updated"
    assert stored()[1].startswith("<p>Rewritten.</p>")


def test_a_post_that_was_taken_down_stays_down(site, publisher, job):
    [post_id] = old_posts(site, [job], post_status="draft")
    [match] = publisher().adopt([job], apply=True)
    assert "stays draft" in match.warnings[0]
    update = changed(job, html=f"{job.article.html}<p>A fix.</p>")
    assert publish(publisher(), update, if_changed="update").outcome == "updated"
    [row] = site.sql("SELECT * FROM wp_posts WHERE ID = %s", post_id)
    assert row["post_status"] == "draft"


def test_doubtful_matches_are_left_alone_until_settled(site, proxy, publisher):
    twice, shared, namesake, trashed, page, taken = (new_job() for _ in range(6))
    ids = old_posts(site, [twice, twice, shared, changed(namesake, html="<p>Other.</p>"), taken])
    old_posts(site, [trashed], post_status="trash")
    old_posts(site, [page], post_type="page")
    site.php(f"add_post_meta({ids[-1]}, 'publication_key', '{key_for('another job')}');")
    jobs = [twice, shared, Job("rival", shared.article), namesake, trashed, page, taken]
    ours = publisher()

    found = ours.adopt(jobs, apply=True)
    assert [each.outcome for each in found] == ["doubtful"] * 4 + ["unmatched"] * 3
    assert set(found[0].candidates) == {str(ids[0]), str(ids[1])}
    assert f"settle {namesake.job_id} --post {ids[3]}" in found[3].reason
    assert not proxy.writes

    ours.settle(twice.job_id, post=ids[0])
    assert outcomes(ours.adopt([twice], apply=True)) == {"adopted": 1}
    update = changed(twice, html="<p>Better.</p>")
    assert publish(ours, update, if_changed="update").post_id == str(ids[0])


@pytest.mark.parametrize("has_companion", [False, True])
def test_where_a_stamp_is_a_save_that_is_said_beforehand(site, publisher, job, has_companion):
    [post_id] = old_posts(site, [job])
    with site.plugin(NO_XMLRPC), site.companion() if has_companion else site.plugin(""):
        [match] = publisher().adopt([job])
        assert "a save of the post" in match.warnings[0]
        assert outcomes(publisher().adopt([job], apply=True)) == {"adopted": 1}
        assert publish(publisher("lost"), job).post_id == str(post_id)
    [row] = site.sql("SELECT * FROM wp_posts WHERE ID = %s", post_id)
    assert (row["post_status"], row["post_date"].year) == ("publish", 2020)
    assert (row["post_content"] == job.article.html) is has_companion


def test_a_post_edited_after_the_match_is_not_stamped(site, proxy, publisher, job):
    [post_id] = old_posts(site, [job])

    def edit_before_the_fresh_read(request):
        if f"include={post_id}" in request.target and ours.ledger.having():
            edit_post(site, post_id, post_content="<p>Another article by now.</p>")
        return request.forward()

    ours = publisher()
    proxy.rule = edit_before_the_fresh_read
    [error] = ours.adopt([job], apply=True)
    assert "has changed since it was matched" in str(error)
    assert site.meta(post_id) == []


@pytest.mark.parametrize("lands", [False, True])
def test_a_run_killed_at_its_stamp_is_finished_by_the_next(
    site, proxy, publisher, env, tmp_path, job, lands
):
    [post_id] = old_posts(site, [job])
    file = tmp_path / "post.html"
    file.write_text(
        f"---\ntitle: {job.article.title}\njob_id: {job.job_id}\n---\n{job.article.html}"
    )
    env |= {"PRESSONCE_GRACE": str(GRACE)}
    started = threading.Event()

    def kill(request):
        if lands:
            request.forward()
        started.wait()
        process.kill()

    proxy.rule = at("stamp", kill)
    command = [sys.executable, "-m", "pressonce", "adopt", file, "--apply"]
    process = subprocess.Popen(command, env=os.environ | env)
    started.set()
    assert process.wait() == -signal.SIGKILL

    done = run_command("adopt", file, "--apply", "--json", env=env)
    assert (done.returncode, done.lines[0]["outcome"]) == (0, "adopted")
    assert site.meta(post_id) == [key_for(job.job_id)]
    update = changed(job, html="<p>Better.</p>")
    assert publish(publisher(), update, if_changed="update").outcome == "updated"


def test_one_id_for_two_articles_is_refused(publisher):
    jobs = [("a", Article(title=title, html="<p>Text.</p>")) for title in ("One", "Two")]
    with pytest.raises(InvalidInput, match="two different articles"):
        publisher().adopt(jobs)


def test_the_doctor_points_to_adopt(site, job):
    old_posts(site, [job])
    with site.destination() as destination:
        assert any("pressonce adopt" in finding.detail for finding in destination.diagnose())


def test_a_series_with_one_title_is_told_apart_by_its_texts():
    bodies = {str(week): f"<p>{LONG} Week {week}.</p>" for week in range(50)}
    jobs = {week: (signs_of("news", "News", body), body) for week, body in bodies.items()}
    posts = [
        (Copy(key="", id=week, rank=0, state="final", body=body), signs_of("", "News", body))
        for week, body in bodies.items()
        if week != "49"
    ]
    pairings = pair(jobs, posts)
    assert "several posts" in pairings.pop("49").doubt
    assert all(each.posts[0].id == week and not each.doubt for week, each in pairings.items())
