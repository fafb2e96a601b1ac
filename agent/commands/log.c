/* The text and the JSON of each version are in agent/cli/version_log.c. */
#include "agent/cli/command.h"
#include "agent/cli/operands.h"
#include "agent/cli/pack_log.h"
#include "agent/cli/pack_operand.h"
#include "agent/store/copy.h"
#include "agent/store/select.h"

static int read_number(const struct invocation *in, const char *name,
		       int64_t *value)
{
	const char *text = flag(in, name);

	if (!text || span_number(span_of(text), value))
		return 0;
	return error_invalid("--%s takes a number, not '%s'", name, text);
}

static int log_pack(struct invocation *in, const struct pack_operand *pack,
		    struct history_range range)
{
	struct pack_log r = { .install = &pack->install,
			      .rows = range.limit,
			      .all = flag(in, "all") };
	int rc = pack_history_get(&r.history, in->store, &pack->revisions,
				  pack->revision, range);

	version_log_init(&r.versions, in->store, &r.history.versions, r.all);
	version_log_init(&r.edits, in->store, &r.history.edits, r.all);
	if (rc == 0)
		OUTPUT_RESULT(in, &r, pack_log_print, pack_log_encode);
	version_log_release(&r.versions);
	version_log_release(&r.edits);
	pack_history_release(&r.history);
	return rc;
}

static int log_skills(struct invocation *in, struct history_range range)
{
	struct version upto = { 0 };
	struct versions list = { 0 };
	struct version_log result;

	if (in->count && operand_version(in->store, in->operands[0], &upto) < 0)
		return -1;
	/* A name stands for all copies, and a path for one. */
	if (in->count && !select_is_path(in->operands[0]))
		item_history(in->store, range.before, &upto, range.since,
			     range.limit, &list);
	else
		versions_before(in->store, range.before,
				in->count ? &upto : NULL, range.since,
				range.limit, &list);
	version_log_init(&result, in->store, &list, flag(in, "all"));
	result.links = in->count;
	OUTPUT_RESULT(in, &result, version_log_print, version_log_encode);
	version_log_release(&result);
	versions_release(&list);
	version_release(&upto);
	return 0;
}

static enum status run(struct invocation *in)
{
	const char *age = flag(in, "since");
	struct history_range range = { INT64_MAX, INT64_MIN, INT64_MAX };
	struct pack_operand pack = { 0 };
	int rc;

	if (read_number(in, "max-count", &range.limit) < 0 ||
	    read_number(in, "before", &range.before) < 0 ||
	    (age && operand_time("--since", age, &range.since) < 0))
		return STATUS_FAILED;
	rc = in->count ? operand_pack(in, in->store, in->operands[0], &pack)
		       : 0;
	if (rc >= 0)
		rc = rc ? log_pack(in, &pack, range) : log_skills(in, range);
	pack_operand_release(&pack);
	return rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

const struct command log_command = {
	.name = "log",
	.operands = "[SKILL[@N]|PACK]",
	.summary = "list versions and their writers, or a pack's revisions",
	.max = 1,
	.run = run,
	.flags = { { "since", "WHEN", "only from then on: 2h, 3d, 2026-03-01",
		     0 },
		   { "max-count", "N", "only the newest N", 'n' },
		   { "before", "SEQ",
		     "only those before that entry of the chain", 0 },
		   { "all", NULL, "list each version of a burst", 0 },
		   FLAG_PACK,
		   FLAG_SKILL },
	.reports = true,
	.queries = true,
};
