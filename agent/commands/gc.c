#include "agent/cli/command.h"

struct gc_result {
	long long sources, blobs, runtime; /* how many were dropped */
	int64_t before, after;		   /* the store's size */
};

static void print(struct output *out, const struct gc_result *r)
{
	long long files = r->blobs + r->runtime;

	output_line(out, PLAIN,
		    "dropped %lld expired source%s and %lld unused "
		    "file%s; the store went from %.1f to %.1f MiB",
		    r->sources, plural(r->sources), files, plural(files),
		    (double)r->before / MIB, (double)r->after / MIB);
}

static void encode(json_object *o, const struct gc_result *r)
{
	json_set_int(o, "before", r->before);
	json_set_int(o, "blobs", r->blobs);
	json_set_int(o, "runtime", r->runtime);
	json_set_int(o, "sources", r->sources);
	json_set_int(o, "after", r->after);
}

static enum status run(struct invocation *in)
{
	json_object *request = json_object_new_object(), *reply = NULL;
	struct gc_result r;

	if (client_run(&in->settings, REQUEST_GC, request, &reply) < 0)
		return STATUS_FAILED;
	r = (struct gc_result){ .sources = json_int(reply, "sources"),
				.blobs = json_int(reply, "blobs"),
				.runtime = json_int(reply, "runtime"),
				.before = json_int(reply, "before"),
				.after = json_int(reply, "after") };
	json_object_put(reply);
	OUTPUT_RESULT(in, &r, print, encode);
	return STATUS_FINE;
}

const struct command gc_command = {
	.name = "gc",
	.operands = "",
	.summary = "drop what has expired, and give the space back",
	.run = run,
	.reports = true,
};
