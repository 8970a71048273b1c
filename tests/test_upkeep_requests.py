"""How many requests updates, links and `recover` take, and that the shortcuts miss nothing."""

import pytest
from support import changed, edit_post, new_job, publish

from pressonce import Conflict, key_for
from pressonce.content.marker import add_marker
from pressonce.ledger import Intent, Write


def published(site, publisher, count):
    """Return jobs whose posts were last saved an hour ago, and those posts' ids."""
    jobs = [new_job(custom_fields={"colour": "red"}) for _ in range(count)]
    ids = [receipt.post_id for receipt in publisher.publish_many(jobs)]
    an_hour_back = ", ".join(
        f"{column} = {column} - INTERVAL 1 HOUR"
        for column in ("post_modified", "post_modified_gmt")
    )
    site.sql(f"UPDATE wp_posts SET {an_hour_back} WHERE ID >= %s", min(map(int, ids)))
    site.sql(
        "UPDATE wp_posts SET post_date = post_modified, post_date_gmt = post_modified_gmt "
        "WHERE post_type = 'revision'"
    )
    return jobs, ids


def reworded(job):
    return changed(job, html=f"{job.article.html}<p>Ours.</p>", custom_fields={"colour": "blue"})


def before_first_write(proxy, act):
    acts = [act]

    def rule(request):
        if request.is_write and acts:
            acts.pop()()
        return request.forward()

    proxy.rule = rule


def test_a_batch_of_updates_takes_one_request_for_each_post_and_a_few_more(site, proxy, publisher):
    ours = publisher(grace=30)
    jobs, ids = published(site, ours, 8)
    proxy.requests.clear()
    receipts = ours.publish_many(map(reworded, jobs), if_changed="update")
    assert [receipt.outcome for receipt in receipts] == ["updated"] * 8
    assert [site.meta(post_id, "colour") for post_id in ids] == [["blue"]] * 8
    over_rest = [request for request in proxy.requests if "xmlrpc" not in request.target]
    assert len(over_rest) == 1 + 8
    # Its fields are read for the merge, and read back after the field's edit and the memo's.
    assert sum(request.body.count(b"wp.getPost<") for request in proxy.requests) == 3 * 8


@pytest.mark.parametrize("kept", [-1, 2])
def test_a_save_that_slips_into_a_batch_of_updates_is_put_back(site, proxy, publisher, kept):
    ours = publisher(grace=30)
    jobs, ids = published(site, ours, 6)
    hers = add_marker("<p>Hers.</p>", key_for(jobs[2].job_id))
    before_first_write(proxy, lambda: edit_post(site, ids[2], post_content=hers))
    with site.plugin(f"add_filter('wp_revisions_to_keep', fn() => {kept});"):
        results = ours.publish_many(map(reworded, jobs), if_changed="update")
    assert isinstance(results.pop(2), Conflict)
    assert [result.outcome for result in results] == ["updated"] * 5
    assert site.posts(jobs[2].job_id)[0]["post_content"] == hers


def test_a_field_whose_row_was_replaced_since_the_look_is_written(site, proxy, publisher):
    ours = publisher(grace=30)
    job = new_job(custom_fields={"colour": "red"})
    post_id = publish(ours, job).post_id
    renew = f"delete_post_meta({post_id}, 'colour'); add_post_meta({post_id}, 'colour', 'red');"
    before_first_write(proxy, lambda: site.php(renew))
    assert not publish(ours, reworded(job), if_changed="update").warnings
    assert site.meta(post_id, "colour") == ["blue"]


def test_the_recorded_posts_that_an_article_links_to_are_read_in_one_request(
    site, proxy, publisher
):
    ours = publisher()
    earlier = [new_job() for _ in range(6)]
    urls = [receipt.url for receipt in ours.publish_many(earlier)]
    links = {f"{job.job_id}.md": job.job_id for job in earlier}
    job = new_job(html="".join(f'<p><a href="{href}">More</a></p>' for href in links), links=links)
    proxy.requests.clear()
    publish(ours, job)
    [post] = site.posts(job.job_id)
    assert all(f'href="{url}"' in post["post_content"] for url in urls)
    targets = [request.target for request in proxy.requests]
    assert "include=" in targets[0]
    assert not any(key_for(each.job_id) in target for each in earlier for target in targets)
    assert not any("search=pk1&" in target for target in targets)


def test_recover_searches_a_site_of_keyed_posts_once_and_finds_the_oldest_copy(
    site, proxy, publisher
):
    job_ids = [new_job().job_id for _ in range(450)]
    bodies = [add_marker("<p>Old.</p>", key_for(each)) for each in [*job_ids, job_ids[0]]]
    site.sql(
        "INSERT INTO wp_posts (post_content, post_title, post_author, post_excerpt, to_ping, "
        "pinged, post_content_filtered) VALUES "
        + ", ".join(["(%s, 'Old', 2, '', '', '', '')"] * 451),
        *bodies,
    )
    unfinished = [*job_ids[:20], "never-sent"]

    def leave_unfinished(change):
        for job_id in unfinished:
            record = change[key_for(job_id)]
            record.job_id = job_id
            record.state = "unfinished"
            record.intent = Intent(sent=Write(kind="promote"))
            change.put(record)

    ours = publisher()
    ours.ledger.change([], leave_unfinished)
    results = {result.job_id: result for result in ours.recover()}
    assert results.pop("never-sent").outcome == "absent"
    for job_id, receipt in results.items():
        [oldest] = site.sql(
            "SELECT MIN(ID) AS id FROM wp_posts WHERE INSTR(post_content, %s)", key_for(job_id)
        )
        assert receipt.post_id == str(oldest["id"])
    assert len(results) == 20
    targets = [each.target for each in proxy.requests if "include=" not in each.target]
    assert sum("%2Fposts" in each and "search=pk1" in each for each in targets) == 1
