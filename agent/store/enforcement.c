#include "agent/store/enforcement.h"

struct intent_search {
	int64_t seq, time;
	VEC(int64_t) ids;
};

/* An intent can be large, so only a likely one is parsed. */
static bool add_id(void *context, const struct entry *e)
{
	struct intent_search *search = context;

	if (e->seq <= search->seq || e->time <= search->time)
		return false;
	if (span_has(e->body, "\"" ACTION_ENFORCE "\""))
		PUSH(search->ids, e->seq);
	return true;
}

void operations_enforcing(struct store *s, int64_t seq, int64_t time,
			  struct operations *out)
{
	struct intent_search search = { .seq = seq, .time = time };
	struct operation op;

	chain_each_newest(s, ENTRY_INTENT, add_id, &search);
	EACH (id, search.ids)
		if (operation_get(s, *id, &op) &&
		    str_eq(op.action, ACTION_ENFORCE))
			PUSH(*out, op);
		else
			operation_release(&op);
	free(search.ids.v);
}

bool operation_is_enforcing(struct store *s, int64_t id)
{
	struct operation op = { 0 };
	bool is = id && operation_get_for(s, id, 0, &op) &&
		  str_eq(op.action, ACTION_ENFORCE);

	operation_release(&op);
	return is;
}
