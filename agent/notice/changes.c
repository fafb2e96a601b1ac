#include "agent/notice/changes.h"

#include "agent/notice/recent.h"
#include "agent/store/label.h"
#include "scanner/base/path.h"

static struct name_list list_group(struct store *s,
				   const struct recent_group *g)
{
	struct name_list list = { 0 };

	EACH (v, g->skills)
		list_add(&list, s, NAMES_SHOWN, "", (*v)->name, (*v)->path);
	return list;
}

static void count_group(struct buf *out, const struct recent_group *g)
{
	struct item_count count = { 0 };

	EACH (v, g->skills)
		item_count_add(&count, (*v)->kind);
	label_count(out, count);
}

/* The user is told `verb` and then `detail`, which is untrusted text. */
static void say_group(struct composer *c, const struct recent_group *g,
		      const char *verb, const char *detail)
{
	struct name_list list = list_group(c->store, g);
	struct buf items = { 0 };

	count_group(&items, g);
	if (g->skills.n) {
		say(&c->user,
		    "%s %s%s since the last notice: %s; see 'skilltrail log'",
		    buf_str(&items), verb, detail, buf_str(&list.user));
		say(&c->model, "%s %s since the last notice: %s.",
		    buf_str(&items), verb, buf_str(&list.model));
	}
	buf_release(&items);
	list_release(&list);
}

static void say_replaced(struct composer *c, const struct recent_group *g)
{
	struct buf source = { 0 };

	if (g->pack) {
		buf_adds(&source, " (");
		path_abbreviate(&source, pack_origin(g->pack));
		buf_addc(&source, ')');
	}
	say_group(c, g, "replaced from another source", buf_str(&source));
	buf_release(&source);
}

static void say_updated(struct composer *c, const struct recent_changes *r,
			const struct recent_group *g)
{
	struct buf operand = { 0 }, items = { 0 };

	count_group(&items, g);
	recent_pack_operand(&operand, c->store, r, g->pack);
	say(&c->user,
	    "pack %s was updated, which changed %s; see 'skilltrail diff %s'",
	    g->pack->name, buf_str(&items), buf_str(&operand));
	say(&c->model, "Pack %s was updated, which changed %s.",
	    path_is_plain(g->pack->name) ? g->pack->name : plain(g->pack->name),
	    buf_str(&items));
	buf_release(&items);
	buf_release(&operand);
}

void say_changes(struct composer *c)
{
	struct recent_changes r;

	recent_get(&r, c->store, json_get(c->before, "seq") ? c->since : -1);
	EACH (g, r.replaced)
		say_replaced(c, g);
	for (size_t i = 0; i < MIN(r.updated.n, LINES_SHOWN); i++)
		say_updated(c, &r, &r.updated.v[i]);
	if (r.updated.n > LINES_SHOWN)
		say(&c->user, "%zu more updated; see 'skilltrail packs'",
		    r.updated.n - LINES_SHOWN);
	say_group(c, &r.changed, "changed", "");
	say_group(c, &r.removed, "removed", "");
	say_group(c, &r.files, "changed by an agent", "");
	recent_release(&r);
}
