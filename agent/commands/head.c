#include "agent/cli/command.h"
#include "scanner/base/log.h"

struct head_result {
	struct head head;
	struct digest id;
	bool has_id;
};

static void print(struct output *out, const struct head_result *r)
{
	if (r->head.seq)
		output_line(out, PLAIN, "%s", digest_hex(&r->head.hash).s);
	else
		log_note("the chain is EMPTY");
}

static void encode(json_object *o, const struct head_result *r)
{
	const struct head *head = &r->head;

	json_set_int(o, "seq", head->seq);
	json_set_str(o, "hash", head->seq ? digest_hex(&head->hash).s : NULL);
	json_set_str(o, "chain_id", r->has_id ? digest_hex(&r->id).s : NULL);
}

static enum status run(struct invocation *in)
{
	struct head_result r = { .head = chain_head(in->store) };

	r.has_id = chain_id(in->store, &r.id);
	OUTPUT_RESULT(in, &r, print, encode);
	return r.head.seq ? STATUS_FINE : STATUS_BLIND;
}

const struct command head_command = {
	.name = "head",
	.operands = "",
	.summary = "print the newest entry's hash, to keep for verify --head",
	.run = run,
	.chain_only = true,
	.reports = true,
	.queries = true,
};
