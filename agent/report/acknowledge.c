#include "agent/report/acknowledge.h"

#include "agent/store/acknowledgement.h"
#include "scanner/base/error.h"

#define PREFIX_MIN 4

static bool is_in_scope(const struct report *r, json_object *finding)
{
	bool found = !r->skills.n;

	EACH (v, r->skills)
		found |= json_is(finding, "path", v->path) ||
			 json_is(finding, "skill", v->name);
	return found && (!r->rule || json_is(finding, "rule", r->rule));
}

static json_object *acknowledged(const struct report *r)
{
	json_object *standing = acknowledgements_get(r->store);
	json_object *list = json_object_new_array();

	JSON_FIELDS (it, standing)
		if (is_in_scope(r, it.val))
			json_add(list, json_object_get(it.val));
	json_object_put(standing);
	return list;
}

static json_object *found(struct report *r)
{
	json_object *answer, *list;

	if (report_make(r) < 0)
		return NULL;
	answer = json_object_new_object();
	report_json(answer, r);
	list = json_object_get(json_get(answer, "findings"));
	json_object_put(answer);
	return list;
}

static int pick(json_object *out, json_object *list, const char *prefix,
		bool undo)
{
	const char *id = NULL;

	if (strlen(prefix) < PREFIX_MIN)
		return error_invalid("an id needs at least %d digits",
				     PREFIX_MIN);
	JSON_EACH (it, list) {
		if (!span_starts(json_text(it.v, "id"), prefix))
			continue;
		if (id && !json_is(it.v, "id", id))
			return error_invalid("'%s' fits several findings",
					     prefix);
		id = json_str(it.v, "id");
		json_add(out, json_object_get(it.v));
	}
	return id ? 0
		  : error_invalid(
			    "no %s finding has the id '%s'; see 'skilltrail "
			    "report --all'",
			    undo ? "acknowledged" : "open", prefix);
}

json_object *acknowledge_pick(struct report *r, char **ids, size_t n, bool undo)
{
	json_object *list = undo ? acknowledged(r) : found(r), *picked;

	if (!list || !n)
		return list;
	picked = json_object_new_array();
	for (size_t i = 0; picked && i < n; i++)
		if (pick(picked, list, ids[i], undo) < 0) {
			json_object_put(picked);
			picked = NULL;
		}
	json_object_put(list);
	return picked;
}
