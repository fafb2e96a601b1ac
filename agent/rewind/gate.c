#include "agent/rewind/gate.h"

#include "agent/rewind/resolve.h"
#include "agent/store/select.h"

static bool is_latest(struct store *s, const struct version *v)
{
	struct version next;
	bool has_next = version_get(s, v->skill, v->number + 1, &next);

	version_release(&next);
	return !has_next;
}

int gate_resolve(json_object *o, struct store *s, const char *cwd,
		 const char *text, struct buf *why)
{
	struct revocations list = { 0 };
	struct resolution r;
	struct version v;
	bool numbered;
	int rc = select_version(s, cwd, text, &v, &numbered, why);

	if (rc == SELECT_UNKNOWN) {
		json_set_str(o, "skill", text);
		json_set_bool(o, "allowed", false);
		json_set_str(o, "state", "unknown");
		json_set_str(o, "reason", buf_str(why));
		buf_resize(why, 0);
		return 0;
	}
	if (rc < 0)
		return -1;
	revocations_get(s, &list);
	if (!numbered || v.change == CHANGE_REMOVED || is_latest(s, &v))
		r = resolve_latest(s, &list, &v);
	else
		rc = resolve_version(s, &list, &v, &r);
	answer_resolution(o, &v, &r);
	revocations_release(&list);
	version_release(&v);
	return store_failed(s) ? -1 : rc;
}
