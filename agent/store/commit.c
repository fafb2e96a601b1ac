#include "agent/store/commit.h"

#define SHORT_ID 7

void commit_release(struct commit *c)
{
	free(c->repository);
	free(c->id);
	free(c->author);
	*c = (struct commit){ 0 };
}

void commit_decode(struct commit *c, json_object *body)
{
	*c = (struct commit){ .time = json_int(body, "time"),
			      .exact = json_true(body, "exact") };
	str_set(&c->repository, json_str(body, "repository"));
	str_set(&c->id, json_str(body, "commit"));
	str_set(&c->author, json_str(body, "author"));
}

static bool take_commit(void *commit, const struct entry *e)
{
	json_object *body = json_parse(e->body, NULL);

	commit_decode(commit, body);
	json_object_put(body);
	return false;
}

static bool read_own(struct store *s, int64_t skill, int64_t version,
		     struct commit *c)
{
	*c = (struct commit){ 0 };
	chain_each_from(s, ENTRY_COMMIT, skill, version, 0, take_commit, c);
	if (!c->id)
		commit_release(c);
	return c->id;
}

static json_object *encode_names(const struct commit *c)
{
	json_object *o = json_object_new_object();

	json_set_str(o, "repository", c->repository);
	json_set_str(o, "commit", c->id);
	json_set_str(o, "author", c->author);
	json_set_bool(o, "exact", c->exact);
	return o;
}

void commit_put(struct store *s, int64_t skill, int64_t version,
		const struct commit *c)
{
	struct commit old;

	if (!read_own(s, skill, version, &old)) {
		json_object *body = encode_names(c);

		json_set_int(body, "time", c->time);
		chain_add(s, ENTRY_COMMIT, skill, version, body);
	}
	commit_release(&old);
}

bool commit_get(struct store *s, const struct version *v, struct commit *c)
{
	return read_own(s, v->skill, v->number, c) ||
	       (v->checkout && v->change != CHANGE_REMOVED &&
		read_own(s, v->basis.skill, v->basis.version, c));
}

void commit_describe(json_object *o, const struct commit *c)
{
	o = json_set(o, "git", c && c->id ? encode_names(c) : NULL);
	if (c && c->id)
		json_set_time(o, "time", c->time);
}

void commit_format(struct buf *out, const struct commit *c)
{
	struct span author = span_of(c->author);

	buf_addf(out, "%.*s ", SHORT_ID, c->id);
	if (c->exact)
		buf_add(out, span_take(author, span_find(author, " <")));
	else
		buf_adds(out, "or earlier");
}
