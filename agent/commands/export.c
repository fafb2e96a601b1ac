#include "agent/cli/command.h"
#include "agent/store/chain.h"

#define FLUSH_AT 65536

struct exporter {
	struct output *out;
	int rc;
};

static bool add_entry(void *context, const struct entry *e)
{
	struct exporter *x = context;
	json_object *o = chain_export(e);

	output_json(x->out, o);
	json_object_put(o);
	if (x->out->text.n >= FLUSH_AT)
		x->rc = output_flush(x->out);
	return x->rc == 0;
}

static enum status run(struct invocation *in)
{
	struct exporter x = { .out = &in->out };

	in->out.may_page = false;
	chain_each(in->store, INT64_MIN, add_entry, &x);
	return x.rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

const struct command export_command = {
	.name = "export",
	.operands = "",
	.summary = "write the chain as JSON Lines, for another verifier",
	.run = run,
	.queries = true,
};
