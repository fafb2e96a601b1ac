#include "agent/store/verify.h"

#include "agent/cli/operands.h"
#include "scanner/base/error.h"

#define CHECKPOINTS_MAX (1024 * MIB)

struct verify_result {
	struct chain_verdict verdict;
	const char *trust; /* where the keys came from, or NULL */
};

static const enum status statuses[] = {
	[CHAIN_INTACT] = STATUS_FINE,
	[CHAIN_EMPTY] = STATUS_BLIND,
	[CHAIN_BROKEN] = STATUS_FINDINGS,
	[CHAIN_TRUNCATED] = STATUS_FINDINGS,
};

/* The file may be a pipe, as from journalctl. */
static int read_checkpoints(struct checkpoints *list, const char *file)
{
	struct buf text = { 0 };
	int rc = input_text(file, &text, CHECKPOINTS_MAX);

	if (rc == 0)
		checkpoints_find(list, buf_span(&text), file);
	if (rc == 0 && !list->n)
		rc = error_invalid("'%s' holds no checkpoint", file);
	buf_release(&text);
	return rc;
}

static void print(struct output *out, const struct verify_result *r)
{
	const struct chain_verdict *v = &r->verdict;

	output_paint(out, v->state == CHAIN_INTACT ? GREEN : RED,
		     span_of(chain_verdict_name(v)));
	output_line(out, PLAIN, ": %s", buf_str(&v->reason));
	if (v->state != CHAIN_INTACT)
		return;
	if (str_eq(r->trust, "own"))
		output_line(out, YELLOW,
			    "No key was given or pinned, so the record's own "
			    "was used: see --key.");
	if (v->untrusted)
		output_line(out, YELLOW,
			    "Not counted: %zu checkpoint%s by a key that is "
			    "not trusted.",
			    v->untrusted, plural((int64_t)v->untrusted));
	if (v->keys_lost)
		output_line(out, YELLOW,
			    "The signing key was lost and replaced %lld "
			    "time%s.",
			    (long long)v->keys_lost, plural(v->keys_lost));
	if (v->forgotten)
		output_line(out, YELLOW,
			    "'skilltrail forget' has erased %lld stored "
			    "file%s.",
			    (long long)v->forgotten, plural(v->forgotten));
	if (v->rewritten)
		output_line(out, YELLOW,
			    "'skilltrail forget' has erased URLs or paths from "
			    "%lld entr%s.",
			    (long long)v->rewritten,
			    v->rewritten == 1 ? "y" : "ies");
}

static void encode(json_object *o, const struct verify_result *r)
{
	chain_verdict_describe(o, &r->verdict);
	json_set_str(o, "trust", r->trust);
}

static enum status run(struct invocation *in)
{
	const char *hex = flag(in, "head"), *file = flag(in, "checkpoint");
	enum status status = STATUS_FAILED;
	struct digest head = { 0 };
	struct trusted trusted = { .head = hex ? &head : NULL };
	struct verify_result r = { 0 };

	if (hex && !digest_from_hex(span_trim(span_of(hex)), &head)) {
		error_invalid(
			"--head takes the 64 digits that 'skilltrail head' "
			"prints");
	} else if (flag(in, "key") && !file) {
		error_invalid("--key needs a --checkpoint to check");
	} else if (!file ||
		   (read_checkpoints(&trusted.checkpoints, file) == 0 &&
		    (r.trust = input_keys(in, &trusted.keys)))) {
		verify_store(in->store, &trusted, &r.verdict);
		OUTPUT_RESULT(in, &r, print, encode);
		status = statuses[r.verdict.state];
	}
	free(trusted.checkpoints.v);
	free(trusted.keys.v);
	buf_release(&r.verdict.reason);
	return status;
}

const struct command verify_command = {
	.name = "verify",
	.operands = "",
	.summary = "check the hash chain, and the whole store against it",
	.run = run,
	.chain_only = true,
	.flags = { { "checkpoint", "FILE",
		     "require every checkpoint in this file or log to hold",
		     0 },
		   FLAG_KEY,
		   { "head", "HASH",
		     "require this earlier head to be in the chain", 0 } },
	.reports = true,
	.queries = true,
};
