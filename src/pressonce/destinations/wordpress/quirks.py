"""Everything that this adapter relies on and WordPress does not document.

Each entry says why we rely on it, what happens if core changes, and how we notice. Tests run on a
real WordPress, so run them on each new release. An entry with no code under it says where its
code is, by a path within this adapter.
"""

import re
import secrets
from datetime import datetime
from typing import Any

# ---- Both transports ----

# A post's password holds any short text as it was sent. (lookup/seal.py)
#   Why:        it carries the draft's seal, and the promote clears it in the write that publishes.
#   If changed: writers cannot tell whose draft it is, so nothing is published.
#   Noticed by: write/drafts.py, which checks the seal of every new draft.

# A draft's date floats: it follows each save, until someone publishes it or picks a date.
# (lookup/reading.py, and `Row.saved_after_date`)
#   Why:        a date that stands still is the only trace of "published, then taken down".
#   If changed: our own claimed drafts look edited and are held. If a date floated again after
#               an unpublishing, a draft that still has its seal would lose that trace.
#   Noticed by: test_a_drafts_date_floats_until_it_is_published

# `/?name=SLUG` redirects to a live post that once had that slug, even as a draft.
# (lookup/old_slug.py)
#   Why:        drafts are staged under their key, so this finds a post whose marker was deleted.
#   If changed: on a site with no metadata, a job whose marker and ledger are gone is posted again.
#   Noticed by: test_a_live_post_whose_marker_and_slug_were_edited_is_adopted_with_no_ledger

# Search matches the raw body, and so finds the key in the marker. (lookup/search.py)
#   Why:        no other query on a stock site finds a post by its key in every status.
#   If changed: the lookup lists the posts instead, which is slower.
#   Noticed by: `Site.search_works`, which searches for text that a post is known to hold.

# A save that leaves out the tags looks them up again, by slug if one has a quote in its name.
# That can turn "C#" into "C++". (write/drafts.py, write/writer.py and write/changer.py)
#   Why:        sending the tags' ids with such a save prevents it.
#   If changed: the ids are sent for nothing. If other names set it off, tags are swapped.
#   Noticed by: test_a_tag_with_a_quote_does_not_swap_the_others_for_ones_with_their_slug

# An empty slug in the write that publishes makes WordPress derive one. (write/drafts.py)
#   Why:        the post must not keep the key that it was staged under as its address.
#   If changed: posts go live with their key as their slug.
#   Noticed by: test_a_promoted_post_takes_its_slug_from_its_title

# A post with no category gets the default one at its next save. (write/changer.py)
#   Why:        only an administrator may ask which category that is.
#   If changed: a post whose categories were cleared has none.
#   Noticed by: test_what_the_input_no_longer_has_is_cleared

# A post that leaves the trash by any save gets its slug back, unless it had none. (write/drafts.py)
#   Why:        neither transport has a call that restores a post.
#   If changed: a restored post's address ends in "__trashed".
#   Noticed by: test_a_post_comes_back_from_the_trash_with_its_slug

# A month's first uploads race to make its folder, and the losers are refused. (write/media.py)
#   Why:        the refusal has no code of its own, so any refused upload is sent once more.
#   If changed: an upload that is refused for good costs one needless request.
#   Noticed by: test_an_upload_that_lost_the_race_to_make_the_months_folder_is_sent_again

# A save that changes title, body or excerpt leaves a revision, dated as the save. (write/slips.py)
#   Why:        the revision before ours shows whether we wrote over a person's text.
#   If changed: such a save is overwritten unnoticed, as on a site that keeps no revisions.
#   Noticed by: test_a_save_that_slipped_in_is_put_back

# An attachment whose parent does not exist counts as public. (write/attachments.py)
#   Why:        an image that live posts share is given such a parent, so that it outlives each.
#   If changed: public REST stops showing that image. Themes still do.
#   Noticed by: test_a_shared_image_stays_public_while_any_post_with_it_is_live

# ---- REST ----

# An attachment that is given the status "draft" gets "inherit". (rest/media.py)
#   Why:        "inherit" cannot be asked for, and only with it does an image follow its post.
#   If changed: images stay hidden from public REST after their post is live.
#   Noticed by: test_images_are_hidden_until_the_site_publishes_their_post

# A term that is embedded in a search's result has the link "up" if, and only if, it has a parent.
# (rest/terms.py)
#   Why:        no other request reads the terms of several taxonomies, and it omits `parent`.
#   If changed: a category that was moved down is taken for the top-level one of its name.
#   Noticed by: test_a_category_that_was_moved_down_gives_way_to_a_top_level_namesake

# `rest_pre_insert_*` runs after the checks and before the row is saved, and
# `transition_post_status` after that and before any publish hook.
# (companion/plugin/routes/change.php)
#   Why:        the companion writes terms in the first, and commits in the second.
#   If changed: hooks see the old terms, or a change is undone although its hooks have fired.
#   Noticed by: test_a_change_is_whole_before_its_hooks_and_is_made_once

# A post is saved, and its hooks fire, before its terms and featured image. (write/changer.py)
#   Why:        those fields go ahead in a write of their own, so that publish hooks see them.
#   If changed: that write is needless, and harmless.
#   Noticed by: test_draft_review_publish_fires_the_hooks_once_and_they_see_everything

# A listing drops the posts that the user may not edit, but X-WP-Total counts them. (rest/posts.py)
#   Why:        the difference shows that another author has a draft with our key.
#   If changed: that draft is taken for absent, and two authors can each post the job.
#   Noticed by: test_another_authors_draft_is_never_taken_for_absent

# A wrong password is served as a stranger, unless the request has `context=edit`. (rest/posts.py)
#   Why:        a stranger's empty listing must never pass for "no such post".
#   If changed: a wrong password is no longer named as the cause.
#   Noticed by: test_a_wrong_password_is_named_and_sent_once_on_each_route


# A create reports every bad parameter at once, before it saves anything.
#   Why:        no route lists a classic theme's templates, but the refusal of one names them.
#   If changed: an unknown template is refused only by the draft's create, after terms are made.
#   Noticed by: test_what_the_site_does_not_have_is_refused_before_any_write
def template_question(template: str) -> dict[str, str]:
    """Return a create that is always refused, in words that also say if the template is bad."""
    return {"template": template, "date": "none"}


# ---- XML-RPC ----

# A save attaches to its post every image in the body that has no parent. (write/attachments.py)
#   Why:        a draft would so hide an image that a live post shows, unless it has a parent.
#   If changed: that image is given a parent for nothing.
#   Noticed by: test_a_draft_does_not_hide_an_image_that_has_no_parent

# An unsaved attachment is in no listing, and one dated 2099 is never cleared away.
# (xmlrpc/media.py)
#   Why:        it is the parent that hides an upload until the upload has its post.
#   If changed: it shows in the media library, or waiting images turn public when it goes.
#   Noticed by: test_a_crash_after_any_write_would_leave_a_drafts_images_hidden, for the hiding.
#               Nothing notices a clearing.

# A post's custom fields are read from the database, past every cache. (write/turns.py)
#   Why:        of two workers that each add a field and then read, one must see the other's.
#   If changed: both may make the post public, and its hooks may fire twice.
#   Noticed by: test_only_one_worker_has_the_turn_and_a_late_one_sees_the_post_changed

# `wp.newPost` takes an id and saves the custom fields before it saves the post.
# (`api.UNSAVED`, lookup/key_index.py and lookup/reading.py)
#   Why:        such a row is no copy yet, and a rival's post can appear under an id already passed.
#   If changed: no such rows are seen, which is harmless. Under another status they would be
#               taken for posts.
#   Noticed by: test_a_create_that_saved_only_its_custom_fields_is_no_copy and
#               test_a_rival_that_surfaces_under_an_old_id_is_seen

# A scheduled post is reported as published, and its link is still a query. (xmlrpc/rows.py)
#   Why:        only such a link makes us ask which posts are scheduled.
#   If changed: with a pretty link, a receipt would call a scheduled post live.
#   Noticed by: test_xmlrpc_tells_a_scheduled_post_from_a_live_one

# `wp.getPosts` drops others' posts after it has applied its limit.
# (xmlrpc/posts.py and lookup/field_pages.py)
#   Why:        an empty listing of one post is the only sign of another author's draft, and a
#               short page is not the last.
#   If changed: that draft is taken for absent, and two authors can each post the job.
#   Noticed by: test_xmlrpc_shows_that_another_authors_draft_is_hidden

# A listing has no status condition when WordPress knows none of the statuses named.
#   Why:        `any` leaves out the trash and some custom statuses.
#   If changed: listings come back empty, so a lookup would miss posts that exist.
#   Noticed by: test_an_unknown_status_lists_every_status
EVERY_STATUS = "pressonce-all"

# An edit with an empty `post_date` leaves a draft's date floating.
#   Why:        on WordPress 6 any other edit fixes it, as if a person had published the draft.
#   If changed: a draft that we claimed looks edited, and its job is held.
#   Noticed by: test_a_drafts_date_floats_until_it_is_published
KEEP_UNDATED = {"post_date": ""}


# A PHP crash arrives as fault 500. Its words are in the site's language, but are always one
# paragraph and then a link in another.
#   Why:        a hook can crash after the post was saved, so the write's outcome is unknown.
#   If changed: the crash is reported as a refusal, although the post may have been saved.
#   Noticed by: test_a_crash_in_a_hook_is_no_refusal
def is_crash(fault_string: str) -> bool:
    """Return whether the words of a fault 500, with their markup, tell of a PHP crash."""
    return bool(re.match(r"<p>.*</p>\s*<p><a href=", fault_string, re.S))


# A password of over 4,096 bytes is never tried as the login password, and all but letters and
# digits are ignored in an application password.
#   Why:        that try takes 50 ms from WordPress 6.8 on, for each call of a multicall.
#   If changed: batches are slower, or the padded login is refused and then sent plain.
#   Noticed by: xmlrpc/client.py, which stops padding at the first refusal, and
#               test_a_padded_application_password_logs_in
PASSWORD_PADDING = " " * 4096 + "."


# `wp.editPost` saves custom fields, then checks the terms, and only then saves the post. So a
# taxonomy that does not exist ends the call with a fault, between the two. None can be registered
# under a name of over 32 characters.
#   Why:        a whole edit writes the post back as it had read it, so a slow one could undo a
#               promote or a person's edit.
#   If changed: either the fields are not saved, or the post is written back as it was.
#   Noticed by: xmlrpc/custom_fields.py, which checks for the fault and reads the fields back, and
#               test_a_fields_only_edit_saves_the_fields_and_not_the_post
def fields_only_edit(changes: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the `wp.editPost` struct that saves these custom fields and nothing else."""
    return {"custom_fields": changes, "terms": {"pressonce-fields-only-and-no-taxonomy": []}}


# `wp.editPost` sticks a post before that fault too, and believes the password that it is sent.
#   Why:        REST refuses to stick a draft that has a password, even as it clears it.
#   If changed: the post is made sticky by a second save, after its publish hooks.
#   Noticed by: test_every_field_is_in_place_before_the_hooks
def sticky_only_edit(*, sticky: bool) -> dict[str, Any]:
    """Return the `wp.editPost` struct that sticks or unsticks a draft, and keeps its seal."""
    return fields_only_edit([]) | {"sticky": sticky, "post_password": ""}


# A user who may not publish cannot edit a post that has a password, unless the edit clears it.
#   Why:        a staged draft's seal is its password. This goes only to our own draft, and only
#               if nobody has saved it since, so the seal is all that a missing fault could cost.
#   If changed: a contributor's posts lack their custom fields, with a warning.
#   Noticed by: test_a_contributors_draft_gets_its_fields
def past_the_seal(modified: datetime) -> dict[str, Any]:
    """Return what such a user must add to a `fields_only_edit` of a draft last saved then."""
    return {"post_password": "", "if_not_modified_since": modified.replace(tzinfo=None)}


# An upload's name becomes both its file's name, case and all, and its slug, in lower case.
#   Why:        nothing else can be set with an upload. Racing uploads need one slug, to be found,
#               but separate files, so that one of the twins can be deleted.
#   If changed: twins share a file, so write/media.py leaves both in the library.
#   Noticed by: test_racing_uploads_that_all_find_their_file_name_free_leave_one_attachment
def in_random_case(text: str) -> str:
    """Return this lower-case text with each letter in a case of its own."""
    return "".join(secrets.choice((letter, letter.upper())) for letter in text)
