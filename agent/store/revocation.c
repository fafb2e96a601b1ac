#include "agent/store/revocation.h"

#include "agent/store/blob.h"
#include "agent/store/blob_refs.h"
#include "agent/store/sql.h"

static const char *const mode_names[REVOKE_MODES] = { "forensic", "balanced",
						      "strict" };

const char *revoke_mode_name(enum revoke_mode mode)
{
	return mode_names[mode];
}

enum revoke_mode revoke_mode_named(const char *name)
{
	enum revoke_mode mode = 0;

	while (mode < REVOKE_MODES && !str_eq(name, mode_names[mode]))
		mode++;
	return mode;
}

void revocation_release(struct revocation *r)
{
	json_object_put(r->source);
	free(r->content);
	free(r->by);
	free(r->why);
	*r = (struct revocation){ 0 };
}

void revocations_release(struct revocations *list)
{
	EACH (r, *list)
		revocation_release(r);
	free(list->v);
	*list = (struct revocations){ 0 };
}

bool revocation_in_force(const struct revocation *r)
{
	return r && r->mode != MODE_FORENSIC && !r->undone;
}

const char *revocation_label(const struct revocation *r)
{
	return json_text(r->source, "label").p;
}

const char *revocation_kind(const struct revocation *r)
{
	return json_str(r->source, "kind");
}

json_object *revocation_encode(const struct revocation *r)
{
	json_object *body = json_object_new_object();

	json_set_int(body, "revocation", r->id);
	json_set(body, "source", json_object_get(r->source));
	json_set_str(body, "mode", revoke_mode_name(r->mode));
	json_set_bool(body, "undone", r->undone);
	json_set_str(body, "by", r->by);
	json_set_str(body, "why", r->why);
	if (r->content)
		json_set_bytes(body, "content", r->content);
	return body;
}

int64_t revocation_append(struct store *s, json_object *request)
{
	json_object *body = json_object_new_object();
	char *content = json_bytes(request, "content");
	struct digest hash;

	JSON_FIELDS (field, request)
		if (!str_eq(field.key, "content"))
			json_set(body, field.key, json_object_get(field.val));
	if (*content) {
		hash = blob_add(s, span_of(content));
		blob_refs_add(body, &hash);
	}
	free(content);
	return chain_add(s, ENTRY_REVOCATION, 0, 0, body);
}

struct revocation *revocations_find(const struct revocations *list, int64_t id)
{
	EACH (r, *list)
		if (r->id == id)
			return r;
	return NULL;
}

static struct revocation *add_damaged(struct revocations *list, int64_t id,
				      int64_t time)
{
	json_object *source = json_object_new_object();

	json_set_str(source, "label", "a source whose entry is damaged");
	PUSH(*list, (struct revocation){ .id = id,
					 .time = time,
					 .source = source,
					 .mode = MODE_STRICT,
					 .by = xstrdup(""),
					 .damaged = true });
	return &list->v[list->n - 1];
}

static void decode_pass(struct revocation *r, json_object *body)
{
	json_object_put(r->source);
	r->source = json_object_get(json_get(body, "source"));
	r->mode = MIN(revoke_mode_named(json_str(body, "mode")), MODE_STRICT);
	r->undone = json_true(body, "undone");
	str_set(&r->by, json_text(body, "by").p);
	str_set(&r->why, json_str(body, "why"));
}

/* Nothing that a damaged entry says may weaken a revocation. */
static bool take_pass(void *context, const struct entry *e)
{
	struct revocations *list = context;
	json_object *body = json_parse(e->body, NULL);
	int64_t id = json_int(body, "revocation");
	struct revocation *r = revocations_find(list, id);
	bool intact = entry_is_intact(e);

	if (!r)
		r = add_damaged(list, intact && id ? id : e->seq, e->time);
	r->pass = e->seq;
	r->damaged = !intact;
	r->undone = false;
	r->mode = MODE_STRICT;
	if (intact)
		decode_pass(r, body);
	json_object_put(body);
	return true;
}

/* Revoked text shows that there was a revocation, should its entry be lost. */
static bool take_revoked_text(void *context, const struct entry *e)
{
	struct revocations *list = context;
	json_object *body = json_parse(e->body, NULL);
	int64_t id = json_int(body, "revocation");

	if (!revocations_find(list, id) && entry_is_intact(e))
		add_damaged(list, id, e->time);
	json_object_put(body);
	return true;
}

bool revocations_exist(struct store *s)
{
	return chain_last(s, ENTRY_REVOCATION) ||
	       chain_last(s, ENTRY_REVOKED_TEXT);
}

void revocations_get(struct store *s, struct revocations *out)
{
	chain_each_from(s, ENTRY_REVOCATION, 0, 0, 0, take_pass, out);
	chain_each_from(s, ENTRY_REVOKED_TEXT, 0, 0, 0, take_revoked_text, out);
}

/* More revocations than undos prove it, and counting beats reading. */
bool revocations_any_in_force(struct store *s)
{
	struct revocations list = { 0 };
	bool any = false;

	if (!revocations_exist(s))
		return false;
	if (sql_int(s,
		    "SELECT (SELECT count(*) FROM entry WHERE type = "
		    "'revocation' AND instr(body, '\"revocation\":0,') AND NOT "
		    "instr(body, '\"forensic\"')) > (SELECT count(*) FROM "
		    "entry WHERE type = 'revocation' AND instr(body, "
		    "'\"undone\":true'))",
		    NONE))
		return true;
	revocations_get(s, &list);
	EACH (r, list)
		any |= revocation_in_force(r);
	revocations_release(&list);
	return any;
}

static bool add_pass(void *context, const struct entry *e)
{
	struct revocations *list = context;
	struct revocation r = { .pass = e->seq, .time = e->time };
	json_object *body = json_parse(e->body, NULL);

	decode_pass(&r, body);
	PUSH(*list, r);
	json_object_put(body);
	return true;
}

void revocation_passes(struct store *s, int64_t id, struct revocations *out)
{
	chain_select(s, add_pass, out,
		     "WHERE type = 'revocation' AND skill = 0 AND version = 0 "
		     "AND (seq = ?1 OR json_valid(body) AND json_extract(body, "
		     "'$.revocation') = ?1) ORDER BY seq",
		     INT(id));
}

int64_t revocation_open_pass(struct store *s)
{
	int64_t pass = chain_last(s, ENTRY_REVOCATION);

	return pass > chain_last(s, ENTRY_AFFECTED) ? pass : 0;
}

struct revocation *revocations_unfinished(struct store *s,
					  const struct revocations *list)
{
	int64_t pass = revocation_open_pass(s);

	EACH (r, *list)
		if (pass && r->pass == pass)
			return r;
	return NULL;
}

json_object *revocation_latest(struct store *s, const char *type, int64_t id)
{
	return sql_json(
		s,
		"SELECT body FROM entry WHERE type = ? AND skill = 0 AND "
		"version = 0 AND json_valid(body) AND json_extract(body, "
		"'$.revocation') = ? ORDER BY seq DESC LIMIT 1",
		TEXT(type), INT(id));
}
