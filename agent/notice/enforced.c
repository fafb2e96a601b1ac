#include "agent/notice/enforced.h"

#include "agent/store/revocation.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"

#define NEWS_LIFETIME (30 * DAY)

/* Is the name a path, with dashes for all but its letters and digits? */
static bool spells(struct span name, const char *path)
{
	bool same = name.n == strlen(path);

	for (size_t i = 0; same && i < name.n; i++)
		same = name.p[i] == path[i] ||
		       (name.p[i] == '-' && !is_alnum(path[i]));
	return same;
}

/* A project's memory lies outside it, in a folder that is named after it. */
static bool belongs_to(const char *path, const char *project)
{
	struct span rest = span_of(path), name;

	while (span_cut(&rest, '/', &name))
		if (spells(name, project))
			return true;
	return path_below(path, project);
}

void enforced_get(struct enforced *out, struct store *s, int64_t heard,
		  const char *project, int64_t heard_here)
{
	struct revocations list = { 0 };
	struct table seen = { 0 };

	*out = (struct enforced){ 0 };
	operations_enforcing(s, heard_here, clock_now() - NEWS_LIFETIME,
			     &out->operations);
	if (out->operations.n)
		revocations_get(s, &list);
	EACH (op, out->operations) {
		if (!op->outcome || !revocation_in_force(revocations_find(
					    &list, op->revocation)))
			continue;
		EACH (part, op->parts)
			if (part_done(part) &&
			    (op->outcome > heard ||
			     belongs_to(part->path, project)) &&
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
