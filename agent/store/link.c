#include "agent/store/link.h"

#include "agent/store/call_write.h"
#include "agent/store/sql.h"

static void decode_changes(struct link_history *h, const struct entry *e,
			   json_object *list, bool came)
{
	JSON_EACH (it, list)
		PUSH(*h,
		     (struct link_change){ .link = { json_bytes(it.v, "path"),
						     json_bytes(it.v, "text") },
					   .came = came,
					   .written = json_int(it.v, "written"),
					   .seq = e->seq,
					   .time = e->time,
					   .version = e->version });
}

/* A link that was given a new text goes first, and then comes. */
static bool read_entry(void *context, const struct entry *e)
{
	json_object *body = json_parse(e->body, NULL);

	decode_changes(context, e, json_get(body, "went"), false);
	decode_changes(context, e, json_get(body, "came"), true);
	json_object_put(body);
	return true;
}

void link_history_get(struct store *s, int64_t skill, struct link_history *out)
{
	*out = (struct link_history){ 0 };
	chain_select(s, read_entry, out,
		     "WHERE type = ? AND skill = ? ORDER BY version, seq",
		     TEXT(ENTRY_LINK), INT(skill));
}

void link_history_release(struct link_history *h)
{
	EACH (c, *h) {
		free(c->link.path);
		free(c->link.text);
	}
	free(h->v);
	*h = (struct link_history){ 0 };
}

bool link_had(struct store *s, int64_t skill, const char *path)
{
	struct link_history history;
	bool had = false;

	link_history_get(s, skill, &history);
	EACH (c, history)
		had |= str_eq(c->link.path, path);
	link_history_release(&history);
	return had;
}

void link_append(struct store *s, const struct version *latest,
		 const struct link_history *changes)
{
	json_object *body = json_object_new_object();
	json_object *went = json_set_array(body, "went");
	json_object *came = json_set_array(body, "came");

	EACH (c, *changes) {
		json_object *o = json_add_object(c->came ? came : went);

		json_set_bytes(o, "path", c->link.path);
		json_set_bytes(o, "text", c->link.text);
		json_set_int(o, "written", c->written);
	}
	chain_add(s, ENTRY_LINK, latest->skill, latest->number, body);
}

static void apply(struct skill_links *set, const struct link_change *c)
{
	skill_links_put(set, c->link.path, c->came ? c->link.text : NULL);
}

void links_now(const struct link_history *h, struct skill_links *out)
{
	*out = (struct skill_links){ 0 };
	EACH (c, *h)
		apply(out, c);
}

/*
 * A folder's time may lag, so a link that is stamped as gone just before `time`
 * may have gone after.
 */
void links_at_time(const struct link_history *h, int64_t time,
		   struct skill_links *out)
{
	*out = (struct skill_links){ 0 };
	EACH (c, *h)
		if (c->time <= time ||
		    c->written + (c->came ? 0 : CLOCK_TICK) <= time)
			apply(out, c);
}

/* Is the change one of those that made the links of `v`? */
static bool counts_for(const struct link_history *h,
		       const struct link_change *c, const struct version *v,
		       const struct version *next)
{
	int64_t end = MAX(next->written, next->since);

	if (!next->seq || c->seq < v->seq)
		return true;
	if (c->seq < next->seq)
		return c->came || c->written < end - LINK_GRACE;
	/* The links of the first entry may be much older than it. */
	return c->seq == h->v->seq && c->written < end;
}

void links_of_version(const struct link_history *h, const struct version *v,
		      const struct version *next, struct skill_links *out)
{
	*out = (struct skill_links){ 0 };
	EACH (c, *h)
		if (v->change != CHANGE_REMOVED && counts_for(h, c, v, next))
			apply(out, c);
}

void links_lost_last(const struct link_history *h, int64_t seq,
		     struct skill_links *out)
{
	const struct link_change *last = NULL;

	*out = (struct skill_links){ 0 };
	EACH (c, *h)
		last = c->came ? last : c;
	EACH (c, *h)
		if (c->came)
			skill_links_put(out, c->link.path, NULL);
		else if (last && c->seq > seq &&
			 (c->seq == last->seq ||
			  c->written >= last->written - LINK_GRACE))
			skill_links_put(out, c->link.path, c->link.text);
}

void version_links_get(struct store *s, const struct version *v,
		       struct version_links *out)
{
	struct version next = { 0 };
	struct link_history all;

	*out = (struct version_links){ 0 };
	link_history_get(s, v->skill, &all);
	if (all.n)
		version_next(s, v, &next);
	links_of_version(&all, v, &next, &out->had);
	EACH (c, all) {
		if (v->change == CHANGE_REMOVED && !c->came && c->seq < v->seq)
			out->unlinked = c->written;
		if (c->version == v->number) {
			PUSH(out->changes, *c);
			c->link = (struct skill_link){ 0 };
		}
	}
	version_release(&next);
	link_history_release(&all);
}

void version_links_release(struct version_links *l)
{
	skill_links_release(&l->had);
	link_history_release(&l->changes);
}

static json_object *describe_link(json_object *list,
				  const struct skill_link *link)
{
	json_object *o = json_add_object(list);

	json_set_str(o, "path", link->path);
	json_set_str(o, "to", link->text);
	return o;
}

void version_links_describe(json_object *o, const struct version_links *l)
{
	json_object *list = json_set_array(o, "links");

	EACH (link, l->had)
		describe_link(list, link);
	list = json_set_array(o, "link_changes");
	EACH (c, l->changes) {
		json_object *item = describe_link(list, &c->link);

		json_set_str(item, "change", link_change_name(c));
		json_set_time(item, "time", c->time);
		json_set_int(item, "seq", c->seq);
	}
}

const char *link_change_name(const struct link_change *c)
{
	return c->came ? "linked" : "unlinked";
}
