#include "agent/cli/operands.h"
#include "agent/store/verify_worker.h"
#include "scanner/base/error.h"

#define CHECKPOINTS_MAX (1024 * MIB)

struct verify_result {
	struct chain_verdict verdict;
	const char *trust; /* where the keys came from, or NULL */
	struct store *store;
	struct version_ids hurt; /* by skill and number */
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
	size_t had = list->n;
	int rc;

	if (!file)
		return 0;
	rc = input_text(file, &text, CHECKPOINTS_MAX);
	if (rc == 0)
		checkpoints_find(list, buf_span(&text), file);
	if (rc == 0 && list->n == had)
		rc = error_invalid("'%s' holds no checkpoint", file);
	buf_release(&text);
	return rc;
}

static int by_skill(const void *pa, const void *pb)
{
	const struct version_id *a = pa, *b = pb;

	return a->skill != b->skill ? COMPARE(a->skill, b->skill)
				    : COMPARE(a->version, b->version);
}

/* One line for each run of versions. */
static void print_hurt(struct output *out, const struct verify_result *r)
{
	const struct version_id *ids = r->hurt.v;

	if (r->hurt.n)
		output_line(out, PLAIN,
			    "%zu version%s cannot be read whole:", r->hurt.n,
			    plural((int64_t)r->hurt.n));
	for (size_t i = 0, end; i < r->hurt.n; i = end) {
		struct version v;

		for (end = i + 1; end < r->hurt.n &&
				  ids[end].skill == ids[i].skill &&
				  ids[end].version - 1 == ids[end - 1].version;)
			end++;
		if (!version_get(r->store, ids[i].skill, ids[i].version, &v))
			continue;
		if (end - i == 1)
			output_line(out, PLAIN, "  %s@%lld  %s", v.name,
				    (long long)v.number, v.path);
		else
			output_line(out, PLAIN, "  %s@%lld to @%lld  %s",
				    v.name, (long long)v.number,
				    (long long)ids[end - 1].version, v.path);
		version_release(&v);
	}
}

static void print(struct output *out, const struct verify_result *r)
{
	const struct chain_verdict *v = &r->verdict;

	output_paint(out, v->state == CHAIN_INTACT ? GREEN : RED,
		     span_of(chain_verdict_name(v)));
	output_line(out, PLAIN, ": %s", buf_str(&v->reason));
	print_hurt(out, r);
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
	json_object *hurt = NULL;

	chain_verdict_describe(o, &r->verdict);
	json_set_str(o, "trust", r->trust);
	if (r->verdict.content_lost)
		hurt = json_object_new_array();
	json_set(o, "hurt", hurt);
	EACH (id, r->hurt) {
		struct version v;

		if (version_get(r->store, id->skill, id->version, &v))
			version_describe_name(json_add_object(hurt), &v);
		version_release(&v);
	}
}

static enum status run(struct invocation *in)
{
	const char *hex = flag(in, "head"), *file = flag(in, "checkpoint");
	const char *since = flag(in, "since");
	enum status status = STATUS_FAILED;
	struct digest head = { 0 };
	struct trusted trusted = { .head = hex ? &head : NULL, .since = since };
	struct verify_result r = { .store = in->store };

	if (hex && !digest_from_hex(span_trim(span_of(hex)), &head)) {
		error_invalid(
			"--head takes the 64 digits that 'skilltrail head' "
			"prints");
	} else if (hex && since) {
		error_invalid("--head needs the whole chain to be checked, so "
			      "it cannot go with --since");
	} else if (flag(in, "key") && !file && !since) {
		error_invalid("--key needs a --checkpoint to check");
	} else if ((!file && !since) ||
		   (read_checkpoints(&trusted.checkpoints, file) == 0 &&
		    read_checkpoints(&trusted.checkpoints, since) == 0 &&
		    (r.trust = input_keys(in, &trusted.keys)))) {
		verify_with_worker(in->store, &trusted, &r.verdict);
		if (r.verdict.content_lost)
			versions_hurt(in->store, r.verdict.bad, &r.hurt);
		SORT(r.hurt, by_skill);
		OUTPUT_RESULT(in, &r, print, encode);
		status = statuses[r.verdict.state];
	}
	free(trusted.checkpoints.v);
	free(trusted.keys.v);
	free(r.hurt.v);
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
		   { "since", "FILE",
		     "check only from the earliest checkpoint in this file on",
		     0 },
		   FLAG_KEY,
		   { "head", "HASH",
		     "require this earlier head to be in the chain", 0 } },
	.reports = true,
	.queries = true,
};
