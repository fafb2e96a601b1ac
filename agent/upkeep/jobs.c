#include "agent/upkeep/jobs.h"

#include "agent/store/signer.h"

int job_rotate(struct engine *e, json_object *request, json_object *reply)
{
	struct store *s = e->recorder.store;
	struct public_key key = { 0 };

	if (signer_public(s, &key) &&
	    json_is(request, "old", public_key_text(&key).s)) {
		int rc = signer_rotate(s) | engine_commit(e);

		engine_begin(e);
		if (rc < 0)
			return -1;
		signer_prepare(s);
		signer_public(s, &key);
	}
	json_set_str(reply, "old", json_str(request, "old"));
	json_set_str(reply, "new", public_key_text(&key).s);
	return 0;
}
