#include "agent/cli/command.h"
#include "scanner/base/log.h"

static enum status run(struct invocation *in)
{
	struct head head = chain_head(in->store);
	struct digest_text hash = digest_hex(&head.hash);

	if (in->json) {
		json_set_int(in->json, "seq", head.seq);
		json_set_str(in->json, "hash", head.seq ? hash.s : NULL);
	} else if (head.seq) {
		output_line(&in->out, PLAIN, "%s", hash.s);
	} else {
		log_note("the chain is EMPTY");
	}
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
