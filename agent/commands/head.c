#include "agent/cli/command.h"
#include "scanner/base/log.h"

static void print(struct output *out, const struct head *head)
{
	if (head->seq)
		output_line(out, PLAIN, "%s", digest_hex(&head->hash).s);
	else
		log_note("the chain is EMPTY");
}

static void encode(json_object *o, const struct head *head)
{
	json_set_int(o, "seq", head->seq);
	json_set_str(o, "hash", head->seq ? digest_hex(&head->hash).s : NULL);
}

static enum status run(struct invocation *in)
{
	struct head head = chain_head(in->store);

	OUTPUT_RESULT(in, &head, print, encode);
	return head.seq ? STATUS_FINE : STATUS_BLIND;
}

const struct command head_command = {
	.name = "head",
	.operands = "",
	.summary = "print the newest entry's hash, to keep for verify --head",
	.run = run,
	.reports = true,
	.queries = true,
};
