#include "agent/notice/findings.h"

#include "agent/notice/news.h"
#include "scanner/base/clock.h"
#include "scanner/rule/rulebook.h"

/* Within a level, skills come before other items. */
static int64_t news_rank(const struct news_item *item)
{
	return 2 * item->level + (item->kind != KIND_SKILL);
}

/* Names the gravest new findings, each pair of rule and skill once. */
static void say_news(struct composer *c, json_object *state)
{
	struct name_list list = { 0 };
	struct table seen = { 0 };
	struct news n;

	if (news_take(&n, c->settings, c->store, c->harness, state,
		      clock_steady() + c->judging_time) < 0)
		say_error(c, "the changes");
	for (int rank = 0; rank < 2 * LEVELS; rank++)
		EACH (item, n.list) {
			char *rule = xformat("%s in ", plain(item->rule));
			char *what = xformat("%s%s", rule, item->path);

			if (news_rank(item) == rank &&
			    table_add(&seen, span_of(what)))
				list_add(&list, c->store, LINES_SHOWN, rule,
					 item->skill, item->path);
			free(what);
			free(rule);
		}
	if (n.count) {
		say(&c->user, "%lld new finding%s: %s; see 'skilltrail report'",
		    (long long)n.count, plural(n.count), buf_str(&list.user));
		say(&c->model, "%lld new finding%s: %s.", (long long)n.count,
		    plural(n.count), buf_str(&list.model));
	}
	if (n.unexamined)
		say(&c->user, "not every change could be checked; see "
			      "'skilltrail report'");
	if ((n.late || n.unattributed) && !c->behind &&
	    !(was_shown(c, "late") && c->resumed))
		say(&c->user,
		    "not every change has been checked yet; the rest is told "
		    "at a later start, or by 'skilltrail report'");
	c->late = n.late;
	table_release(&seen, NULL);
	list_release(&list);
	news_release(&n);
}

void say_findings(struct composer *c)
{
	const char *dir = c->settings->state_dir;
	json_object *state = shown_read(dir, c->harness, "");
	int64_t head = chain_head(c->store).seq;

	if (json_int(state, "listed") != head ||
	    json_count(json_get(state, "waiting"))) {
		say_news(c, state);
		json_set_int(state, "seq", head);
		if (!store_failed(c->store))
			shown_propose(c->files, dir, c->harness, "", state);
	}
	json_object_put(state);
}

void findings_prepare(struct composer *c)
{
	news_prepare(c->settings, c->store, c->harness);
}
