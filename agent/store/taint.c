#include "agent/store/taint.h"

#include "agent/store/copy.h"
#include "agent/store/sql.h"

static const char *const ground_names[] = {
	"root",	    "recorded", "replay-confirmed", "returned", "contains",
	"inferred", "none",
};

const char *ground_name(enum ground ground)
{
	return ground_names[ground];
}

struct taint_match taint_match_join(struct taint_match a, struct taint_match b)
{
	return (struct taint_match){ MIN(a.ground, b.ground),
				     MAX(a.newest, b.newest) };
}

struct taint_match taint_best_match(const struct taint *t)
{
	return taint_match_join(t->lineage, t->text);
}

static void encode_match(json_object *o, struct taint_match m)
{
	json_set_str(o, "ground", ground_name(m.ground));
	json_set_int(o, "newest", m.newest);
}

static struct taint_match decode_match(json_object *o)
{
	struct taint_match m = { .newest = json_int(o, "newest") };

	while (m.ground < GROUND_NONE &&
	       !json_is(o, "ground", ground_names[m.ground]))
		m.ground++;
	return m;
}

json_object *taint_encode(const struct taint *t)
{
	json_object *body = json_object_new_object();

	json_set_int(body, "revocation", t->revocation);
	encode_match(json_set_object(body, "lineage"), t->lineage);
	encode_match(json_set_object(body, "text"), t->text);
	if (t->unchecked)
		json_set_bool(body, "unchecked", true);
	return body;
}

struct taint taint_decode(json_object *body, int64_t skill, int64_t version)
{
	return (struct taint){ .revocation = json_int(body, "revocation"),
			       .skill = skill,
			       .version = version,
			       .lineage =
				       decode_match(json_get(body, "lineage")),
			       .text = decode_match(json_get(body, "text")),
			       .unchecked = json_true(body, "unchecked") };
}

struct taint taint_of_entry(const struct entry *e)
{
	json_object *body = json_parse(e->body, NULL);
	struct taint t = taint_decode(body, e->skill, e->version);

	json_object_put(body);
	return t;
}

struct taint_list {
	struct taints *list;
	bool damaged;
};

static bool take_taint(void *context, const struct entry *e)
{
	struct taint_list *all = context;
	struct taint t = taint_of_entry(e);

	if (!entry_is_intact(e)) {
		all->damaged = true;
		return true;
	}
	EACH (known, *all->list)
		if (known->revocation == t.revocation) {
			*known = t;
			return true;
		}
	PUSH(*all->list, t);
	return true;
}

bool taints_get(struct store *s, const struct version *v, struct taints *out)
{
	struct taint_list all = { .list = out };

	chain_each_from(s, ENTRY_TAINT, v->skill, v->number, 0, take_taint,
			&all);
	return !all.damaged;
}

static struct taint no_taint(int64_t revocation, const struct version *v)
{
	return (struct taint){ .revocation = revocation,
			       .skill = v->skill,
			       .version = v->number,
			       .lineage = NO_TAINT_MATCH,
			       .text = NO_TAINT_MATCH };
}

static bool take_last(void *context, const struct entry *e)
{
	struct taint *last = context, t = taint_of_entry(e);

	if (t.revocation != last->revocation || !entry_is_intact(e))
		return true;
	*last = t;
	return false;
}

struct taint taint_last(struct store *s, int64_t revocation,
			const struct version *v)
{
	struct taint t = no_taint(revocation, v);

	chain_select(s, take_last, &t,
		     "WHERE type = 'taint' AND skill = ? AND "
		     "version <= ? ORDER BY version DESC, seq DESC",
		     INT(v->skill), INT(v->number));
	return t;
}

struct taint taint_get(struct store *s, int64_t revocation,
		       const struct version *v)
{
	struct taint t = taint_last(s, revocation, v);

	return t.version == v->number ? t : no_taint(revocation, v);
}

static bool same_match(struct taint_match a, struct taint_match b)
{
	return a.ground == b.ground && a.newest == b.newest;
}

bool taint_is_clear(const struct taint *t)
{
	return taint_best_match(t).ground == GROUND_NONE && !t->unchecked;
}

/* The first clear version gets an entry too, at which taint_last() stops. */
void taint_put(struct store *s, const struct taint *t)
{
	struct version v = { .skill = t->skill, .number = t->version };
	struct taint last = taint_last(s, t->revocation, &v);

	if (taint_is_clear(&last) && taint_is_clear(t))
		return;
	if (last.version != t->version || last.unchecked != t->unchecked ||
	    !same_match(last.lineage, t->lineage) ||
	    !same_match(last.text, t->text))
		chain_add(s, ENTRY_TAINT, t->skill, t->version,
			  taint_encode(t));
}

void taints_latest(struct store *s, struct versions *out)
{
	int64_t skill = 0;
	struct version v;

	while ((skill = sql_int(s,
				"SELECT min(skill) FROM entry "
				"WHERE type = 'taint' AND skill > ?",
				INT(skill))))
		if (version_latest(s, skill, &v))
			PUSH(*out, v);
}

void taints_live(struct store *s, struct versions *out)
{
	sqlite3_stmt *q = sql_query(
		s,
		"SELECT skill FROM (SELECT DISTINCT skill FROM entry WHERE "
		"type = 'taint') AS t WHERE NOT (SELECT instr(body, "
		"'\"change\":\"removed\"') FROM entry WHERE type = 'version' "
		"AND skill = t.skill ORDER BY version DESC LIMIT 1) ORDER BY 1",
		NONE);
	struct version v;

	while (sql_row(s, q))
		if (version_latest(s, sql_number(q, 0), &v))
			PUSH(*out, v);
}

void recheck_pending_set(struct store *s, int64_t skill, bool pending)
{
	if (pending)
		sql_run(s, "INSERT OR IGNORE INTO unscreened VALUES (?)",
			INT(skill));
	else
		sql_run(s, "DELETE FROM unscreened WHERE skill = ?",
			INT(skill));
}

bool recheck_pending_has(struct store *s, int64_t skill)
{
	return sql_int(s, "SELECT 1 FROM unscreened WHERE skill = ?",
		       INT(skill));
}

void recheck_pending_latest(struct store *s, int64_t most, struct versions *out)
{
	sqlite3_stmt *q = sql_query(
		s, "SELECT skill FROM unscreened ORDER BY skill DESC LIMIT ?",
		INT(most));
	struct version v;

	while (sql_row(s, q))
		if (version_latest(s, sql_number(q, 0), &v))
			PUSH(*out, v);
}

void waiver_release(struct waiver *w)
{
	free(w->revocations.v);
	free(w->accepted.v);
	free(w->by);
	free(w->why);
	*w = (struct waiver){ 0 };
}

json_object *waiver_encode(const struct waiver *w)
{
	json_object *body = json_object_new_object();
	json_object *list = json_set_array(body, "revocations");

	EACH (id, w->revocations)
		json_add(list, json_object_new_int64(*id));
	if (w->accepted.n)
		list = json_set_array(body, "accepted");
	EACH (id, w->accepted)
		json_add(list, json_object_new_int64(*id));
	json_set_int(body, "skill", w->skill);
	json_set_int(body, "version", w->version);
	json_set_int(body, "expires", w->expires);
	json_set_str(body, "by", w->by);
	json_set_str(body, "why", w->why);
	return body;
}

void waiver_append(struct store *s, json_object *body)
{
	chain_add(s, ENTRY_WAIVER, json_int(body, "skill"), 0, body);
}

static bool take_waiver(void *context, const struct entry *e)
{
	struct waiver *w = context;
	json_object *body;

	if (!entry_is_intact(e))
		return false;
	body = json_parse(e->body, NULL);
	*w = (struct waiver){ .id = e->seq,
			      .time = e->time,
			      .skill = e->skill,
			      .version = json_int(body, "version"),
			      .expires = json_int(body, "expires") };
	str_set(&w->by, json_str(body, "by"));
	str_set(&w->why, json_str(body, "why"));
	JSON_EACH (id, json_get(body, "revocations"))
		PUSH(w->revocations, json_int(id.v, ""));
	JSON_EACH (id, json_get(body, "accepted"))
		PUSH(w->accepted, json_int(id.v, ""));
	json_object_put(body);
	return false;
}

bool waiver_get(struct store *s, int64_t skill, struct waiver *w)
{
	*w = (struct waiver){ 0 };
	chain_select(s, take_waiver, w,
		     "WHERE type = 'waiver' AND skill = ? "
		     "AND version = 0 ORDER BY seq DESC",
		     INT(skill));
	return w->id;
}

bool waiver_covering(struct store *s, int64_t skill, struct waiver *w)
{
	struct versions copies = { 0 };

	if (!waiver_get(s, skill, w) && chain_count(s, ENTRY_WAIVER))
		copies_of(s, skill, &copies);
	EACH (copy, copies) {
		if (waiver_get(s, copy->skill, w) && w->accepted.n &&
		    version_floor(s, skill, w->version) == w->version) {
			w->revocations.n = 0;
			break;
		}
		waiver_release(w);
	}
	versions_release(&copies);
	return w->id;
}

static bool add_waiver(void *context, const struct entry *e)
{
	struct waivers *list = context;
	struct waiver w = { 0 };

	take_waiver(&w, e);
	if (w.id)
		PUSH(*list, w);
	return true;
}

void waivers_of_revocation(struct store *s, int64_t id, struct waivers *out)
{
	chain_select(s, add_waiver, out,
		     "WHERE type = 'waiver' AND json_valid(body) AND ? IN "
		     "(SELECT value FROM json_each(body, '$.revocations') "
		     "UNION SELECT value FROM json_each(body, '$.accepted')) "
		     "ORDER BY seq",
		     INT(id));
}
