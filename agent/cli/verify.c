#include "agent/store/verify.h"

#include "agent/cli/command.h"
#include "scanner/base/log.h"

static const struct {
	const char *name;
	enum status status;
} states[] = {
	[CHAIN_INTACT] = { "INTACT", STATUS_FINE },
	[CHAIN_EMPTY] = { "EMPTY", STATUS_BLIND },
	[CHAIN_BROKEN] = { "BROKEN", STATUS_FINDINGS },
	[CHAIN_TRUNCATED] = { "TRUNCATED", STATUS_FINDINGS },
};

static void explain(struct buf *out, const struct verdict *v)
{
	if (v->state == CHAIN_EMPTY)
		buf_adds(out, "there are no entries to check");
	else if (v->state == CHAIN_TRUNCATED)
		buf_addf(out,
			 "the given head is not among the %lld entries; the "
			 "record was "
			 "cut short or replaced",
			 (long long)v->entries);
	else if (v->bad)
		buf_addf(out, "entry %lld: %s", (long long)v->bad,
			 buf_str(&v->reason));
	else if (v->state == CHAIN_BROKEN)
		buf_add(out, buf_span(&v->reason));
	else if (v->anchor)
		buf_addf(out,
			 "entries 1 to %lld agree, and the given head is entry "
			 "%lld",
			 (long long)v->entries, (long long)v->anchor);
	else
		buf_addf(out,
			 "entries 1 to %lld agree; only --head can show a lost "
			 "tail",
			 (long long)v->entries);
}

static enum status run(struct invocation *in)
{
	const char *hex = flag(in, "head");
	struct buf reason = { 0 };
	struct digest anchor;
	struct verdict v;

	if (hex && !digest_from_hex(span_trim(span_of(hex)), &anchor)) {
		log_error("--head takes the 64 digits that 'skilltrail head' "
			  "prints");
		return STATUS_FAILED;
	}
	verify_store(in->store, hex ? &anchor : NULL, &v);
	explain(&reason, &v);
	if (in->json) {
		json_set_str(in->json, "state", states[v.state].name);
		json_set_int(in->json, "entries", v.entries);
		json_set(in->json, "bad",
			 v.bad ? json_object_new_int64(v.bad) : NULL);
		json_set_str(in->json, "reason", buf_str(&reason));
	} else {
		output_paint(&in->out, v.state == CHAIN_INTACT ? GREEN : RED,
			     span_of(states[v.state].name));
		output_line(&in->out, PLAIN, ": %s", buf_str(&reason));
	}
	buf_release(&reason);
	buf_release(&v.reason);
	return states[v.state].status;
}

const struct command verify_command = {
	.name = "verify",
	.operands = "",
	.summary = "check the hash chain, and the stored content against it",
	.run = run,
	.flags = { { "head", "HASH",
		     "require this earlier head to be in the chain", 0 } },
	.reports = true,
	.queries = true,
};
