/* The text and the JSON of each version are in agent/cli/version_log.c. */
#include "agent/cli/command.h"
#include "agent/cli/operands.h"
#include "agent/cli/version_log.h"
#include "agent/store/copy.h"

static int read_number(const struct invocation *in, const char *name,
		       int64_t *value)
{
	const char *text = flag(in, name);

	if (!text || span_number(span_of(text), value))
		return 0;
	return error_invalid("--%s takes a number, not '%s'", name, text);
}

static enum status run(struct invocation *in)
{
	const char *age = flag(in, "since");
	int64_t since = INT64_MIN, limit = INT64_MAX, before = INT64_MAX;
	struct version upto = { 0 };
	struct versions list = { 0 };
	struct version_log result;

	if (read_number(in, "max-count", &limit) < 0 ||
	    read_number(in, "before", &before) < 0 ||
	    (age && operand_time("--since", age, &since) < 0) ||
	    (in->count &&
	     operand_version(in->store, in->operands[0], &upto) < 0))
		return STATUS_FAILED;
	if (in->count)
		item_history(in->store, before, &upto, since, limit, &list);
	else
		versions_before(in->store, before, NULL, since, limit, &list);
	version_log_init(&result, in->store, &list, flag(in, "all"));
	OUTPUT_RESULT(in, &result, version_log_print, version_log_encode);
	version_log_release(&result);
	versions_release(&list);
	version_release(&upto);
	return STATUS_FINE;
}

const struct command log_command = {
	.name = "log",
	.operands = "[SKILL[@N]]",
	.summary = "list versions and their writers, newest first",
	.max = 1,
	.run = run,
	.flags = { { "since", "WHEN", "only from then on: 2h, 3d, 2026-03-01",
		     0 },
		   { "max-count", "N", "only the newest N", 'n' },
		   { "before", "SEQ",
		     "only those before that entry of the chain", 0 },
		   { "all", NULL, "list each version of a burst", 0 } },
	.reports = true,
	.queries = true,
};
