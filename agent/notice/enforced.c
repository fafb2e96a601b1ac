#include "agent/notice/enforced.h"

#include "agent/store/revocation.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"

#define NEWS_LIFETIME (30 * DAY)

static bool is_news(const struct composer *c, const struct operation *op,
		    const char *path)
{
	bool first = !json_get(c->here_before, "seq");
	struct version v;
	bool loads;

	if (op->outcome <= composer_since(c, path) &&
	    !(first && path_below(path, c->top) && !path_holds_home(c->top)))
		return false;
	loads = version_at_path(c->store, path, &v)
			? scope_has(c->scope, &v)
			: scope_has_path(c->scope, path);
	version_release(&v);
	return loads;
}

void enforced_get(struct enforced *out, const struct composer *c)
{
	int64_t since = json_get(c->here_before, "seq")
				? MIN(c->since, c->since_here)
				: 0;
	struct revocations list = { 0 };
	struct store *s = c->store;
	struct table seen = { 0 };

	*out = (struct enforced){ 0 };
	if (!revocations_exist(s) || chain_last(s, ENTRY_OUTCOME) <= since)
		return;
	operations_enforcing(s, 0, clock_now() - NEWS_LIFETIME,
			     &out->operations);
	if (out->operations.n)
		revocations_get(s, &list);
	EACH (op, out->operations) {
		if (!op->outcome || !revocation_in_force(revocations_find(
					    &list, op->revocation)))
			continue;
		EACH (part, op->parts)
			if (part_done(part) && is_news(c, op, part->path) &&
			    table_add(&seen, span_of(part->path)))
				PUSH(*out,
				     (struct enforced_item){ part->path,
							     op->revocation });
	}
	table_release(&seen, NULL);
	revocations_release(&list);
}

void enforced_release(struct enforced *list)
{
	operations_release(&list->operations);
	free(list->v);
}
