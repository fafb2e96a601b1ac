#include "agent/cli/command.h"
#include "agent/store/chain.h"

#define FLUSH_AT 65536

struct exporter {
	struct output *out;
	bool digests;
	int rc;
};

static bool add_entry(void *context, const struct entry *e)
{
	struct exporter *x = context;
	json_object *o = x->digests ? chain_export_digest(e) : chain_export(e);

	output_json(x->out, o);
	json_object_put(o);
	if (x->out->text.n >= FLUSH_AT)
		x->rc = output_flush(x->out);
	return x->rc == 0;
}

static enum status run(struct invocation *in)
{
	struct exporter x = { .out = &in->out, .digests = flag(in, "digests") };
	/* Of format 1, which has no digests, only the last hash is of use. */
	int64_t after =
		x.digests ? chain_last_unsalted(in->store) - 1 : INT64_MIN;

	in->out.may_page = false;
	chain_each(in->store, after, add_entry, &x);
	return x.rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

const struct command export_command = {
	.name = "export",
	.operands = "",
	.summary = "write the chain as JSON Lines, for another verifier",
	.run = run,
	.chain_only = true,
	.flags = { { "digests", NULL,
		     "write only the hashes that link the entries", 0 } },
	.queries = true,
};
