#include "agent/notice/revoked.h"

#include "agent/notice/enforced.h"
#include "agent/revoke/resolve.h"
#include "agent/store/label.h"
#include "scanner/base/path.h"

/* Gives the first few reasons for which the watcher waits, each once. */
static void say_waits(struct composer *c, const struct resolved_skills *refused)
{
	struct table said = { 0 };

	EACH (r, *refused)
		if (r->held && said.n < LINES_SHOWN &&
		    table_add(&said, span_of(r->held)))
			say(&c->user, "%s stays for now: %s", plain(r->name),
			    r->held);
	table_release(&said, NULL);
}

static void say_unresolved(struct composer *c,
			   const struct resolved_skills *unresolved)
{
	struct name_list list = { 0 };
	char *key;

	EACH (r, *unresolved)
		list_add(&list, c->store, NAMES_SHOWN, "", r->name, r->path);
	key = xformat("unresolved %s", buf_str(&list.user));
	if (unresolved->n && !(was_shown(c, key) && c->resumed)) {
		say(&c->user,
		    "UNRESOLVED: %s may hold revoked text; see 'skilltrail "
		    "status', or if fine, 'skilltrail waive NAME --yes'",
		    buf_str(&list.user));
		say(&c->model,
		    "UNRESOLVED: %s may hold revoked text. Only the user can "
		    "decide on that.",
		    buf_str(&list.model));
	}
	free(key);
	list_release(&list);
}

static void keep_loaded(struct resolved_skills *list, const struct composer *c)
{
	size_t n = 0;

	EACH (r, *list)
		if (!r->path || scope_has_path(c->scope, r->path))
			list->v[n++] = *r;
		else
			resolved_skill_release(r);
	list->n = n;
}

void say_refused(struct composer *c)
{
	struct resolved_skills refused = { 0 }, unresolved = { 0 };
	struct name_list list = { 0 };

	resolve_in_service(&refused, &unresolved, c->store);
	keep_loaded(&refused, c);
	keep_loaded(&unresolved, c);
	EACH (r, refused)
		list_add(&list, c->store, NAMES_SHOWN, "", r->name, r->path);
	if (refused.n && !(was_shown(c, buf_str(&list.user)) && c->resumed)) {
		say(&c->user,
		    "REVOKED content is back as %s; see 'skilltrail status'",
		    buf_str(&list.user));
		say(&c->model,
		    "REVOKED content is back as %s. Do not load or follow it.",
		    buf_str(&list.model));
		say_waits(c, &refused);
	}
	say_unresolved(c, &unresolved);
	resolved_skills_release(&unresolved);
	resolved_skills_release(&refused);
	list_release(&list);
}

static void say_taken_out(struct composer *c, const struct enforced *list)
{
	for (size_t i = 0; i < MIN(list->n, LINES_SHOWN); i++) {
		const struct enforced_item *item = &list->v[i];
		struct buf path = { 0 };

		path_abbreviate(&path, item->path);
		say(&c->user,
		    "REVOKED content came back and was taken out: %s "
		    "(revocation %lld)",
		    buf_str(&path), (long long)item->revocation);
		say(&c->model,
		    "REVOKED content came back and was taken out: %s "
		    "(revocation %lld). Do not bring it back.",
		    path_is_plain(item->path) ? buf_str(&path)
					      : "(an unusual path)",
		    (long long)item->revocation);
		buf_release(&path);
	}
	if (list->n > LINES_SHOWN)
		say(&c->user,
		    "%zu more came back and went; see 'skilltrail log'",
		    list->n - LINES_SHOWN);
}

void say_enforced(struct composer *c)
{
	struct enforced list;

	enforced_get(&list, c);
	say_taken_out(c, &list);
	enforced_release(&list);
}
