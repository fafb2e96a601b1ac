#include "agent/attribute/explained.h"

#include "agent/store/transcript.h"

void explained_release(struct explained *e)
{
	map_release(&e->call_writes);
	map_release(&e->ledger_rows);
	json_object_put(explained_take(e));
}

static json_object *add_change(struct explained *e, const char *what,
			       int64_t id, int64_t seq)
{
	json_object *o;

	if (!e->changes)
		e->changes = json_object_new_array();
	o = json_add_object(e->changes);
	json_set_str(o, "what", what);
	json_set_int(o, "id", id);
	json_set_int(o, "seq", seq);
	return o;
}

void explained_set_call_write(struct explained *e, const struct call_write *c,
			      int64_t seq)
{
	json_object *o = add_change(e, "call_write", c->id, seq);

	json_set_int(o, "call", c->call);
	json_set_int(o, "ended", c->ended);
	json_set_int(o, "used", c->used);
	*map_at(&e->call_writes, (uint64_t)c->id) = (uint64_t)seq + 1;
}

void explained_set_ledger_row(struct explained *e, const struct ledger_row *row,
			      int64_t seq)
{
	if (row->used == seq)
		return;
	add_change(e, "ledger_row", row->id, seq);
	*map_at(&e->ledger_rows, (uint64_t)row->id) = (uint64_t)seq + 1;
}

void explained_review_again(struct explained *e, int64_t seq)
{
	add_change(e, "review", 0, seq);
}

static json_object *add_key(struct explained *e, const char *what, int64_t key,
			    const struct version *v)
{
	json_object *o = add_change(e, what, key, v->seq);

	json_set_int(o, "written", v->written);
	return o;
}

void explained_await(struct explained *e, int64_t key, const struct version *v)
{
	add_key(e, "await", key, v);
}

void explained_reread(struct explained *e, int64_t key, const struct version *v,
		      const char *harness, const char *session)
{
	json_object *o = add_key(e, "reread", key, v);

	json_set_str(o, "harness", harness);
	json_set_str(o, "session", session);
}

static void amend(const struct map *decided, int64_t id, int64_t *used)
{
	uint64_t seq = map_get(decided, (uint64_t)id);

	if (seq)
		*used = (int64_t)seq - 1;
}

void explained_amend_call_writes(const struct explained *e,
				 struct call_writes *list)
{
	EACH (c, *list)
		amend(&e->call_writes, c->id, &c->used);
}

void explained_amend_ledger_rows(const struct explained *e,
				 struct ledger_rows *list)
{
	EACH (row, *list)
		amend(&e->ledger_rows, row->id, &row->used);
}

json_object *explained_take(struct explained *e)
{
	json_object *changes = e->changes;

	e->changes = NULL;
	return changes;
}

static void store_key(struct store *s, json_object *o)
{
	int64_t seq = json_int(o, "seq");

	if (changed_path_put(s, json_int(o, "id"), json_int(o, "written"),
			     seq) &&
	    json_is(o, "what", "reread")) {
		reread_request(s, json_str(o, "harness"),
			       json_str(o, "session"));
		review_add(s, seq);
	}
}

bool explained_store(struct store *s, json_object *changes)
{
	bool current = true;

	JSON_EACH (it, changes) {
		int64_t id = json_int(it.v, "id"), seq = json_int(it.v, "seq");
		struct call_write was = { .id = id,
					  .call = json_int(it.v, "call"),
					  .ended = json_int(it.v, "ended"),
					  .used = json_int(it.v, "used") };

		if (json_is(it.v, "what", "call_write"))
			current &= call_write_set_used(s, &was, seq);
		else if (json_is(it.v, "what", "ledger_row"))
			ledger_row_set_used(s, id, seq);
		else if (json_is(it.v, "what", "review"))
			review_add(s, seq);
		else
			store_key(s, it.v);
	}
	return current;
}
