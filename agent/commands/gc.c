#include "agent/cli/command.h"

static enum status run(struct invocation *in)
{
	json_object *reply = NULL;
	int rc = client_run(&in->settings, REQUEST_GC, json_object_new_object(),
			    &reply);
	long long sources = json_int(reply, "sources"),
		  blobs = json_int(reply, "blobs") + json_int(reply, "runtime");

	if (rc == 0 && in->json) {
		json_object_put(in->json);
		in->json = json_object_get(reply);
	} else if (rc == 0) {
		output_line(&in->out, PLAIN,
			    "dropped %lld expired source%s and %lld unused "
			    "file%s; the store went from %.1f to %.1f MiB",
			    sources, plural(sources), blobs, plural(blobs),
			    (double)json_int(reply, "before") / MIB,
			    (double)json_int(reply, "after") / MIB);
	}
	json_object_put(reply);
	return rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

const struct command gc_command = {
	.name = "gc",
	.operands = "",
	.summary = "drop what has expired, and give the space back",
	.run = run,
	.reports = true,
};
