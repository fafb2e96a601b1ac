#include "agent/revoke/attest.h"

#include "agent/cli/changes.h"
#include "agent/cli/input.h"
#include "agent/revoke/attestation.h"
#include "scanner/base/error.h"

#define ATTESTATION_MAX (64 * MIB)

static enum status sign(struct invocation *in)
{
	json_object *o =
		in->json ? json_object_get(in->json) : json_object_new_object();
	int64_t id;
	int rc = parse_id(in->operands[0], &id) < 0 || query_begin(in) < 0
			 ? -1
			 : attest_revocation(o, in->store, id);

	if (rc == 0 && !in->json)
		output_json_pretty(&in->out, o);
	store_close(in->store);
	json_object_put(o);
	return rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

static size_t count_standing(json_object *o, const char *state)
{
	return json_count(json_get(json_get(o, "standing"), state));
}

/* How things stood in the end, whatever was done and undone on the way. */
static void print_summary(struct output *out, json_object *o)
{
	size_t rebuilt = 0;

	output_line(out, PLAIN,
		    "revocation %lld of %s (%s%s), as of entry %lld",
		    (long long)json_int(o, "revocation"),
		    json_text(json_at(json_get(o, "roots"), 0), "label").p,
		    json_text(o, "mode").p,
		    json_true(o, "in_force") ? "" : ", NOT IN FORCE",
		    (long long)json_int(o, "chain.seq"));
	JSON_EACH (it, json_get(o, "rebuilt"))
		rebuilt += json_true(it.v, "published") &&
			   !json_true(it.v, "taken_back");
	output_line(
		out, PLAIN,
		"  %zu in quarantine, %zu rebuilt; in service: %zu waived, "
		"%zu unresolved, %zu not blocked",
		count_standing(o, "quarantined"), rebuilt,
		count_standing(o, "waived"), count_standing(o, "unresolved"),
		count_standing(o, "not_blocked") + count_standing(o, "listed") +
			count_standing(o, "released"));
}

static enum status report(struct invocation *in, enum attested result,
			  json_object *o, const char *why, const char *trust)
{
	static const char *const states[] = { "VALID", "UNTRUSTED", "INVALID" };
	const char *key = json_str(o, "signature.key");

	if (in->json) {
		json_set_str(in->json, "state", states[result]);
		json_set_str(in->json, "reason", why);
		json_set_str(in->json, "key", key);
		json_set_str(in->json, "trust", trust);
	} else if (result == ATTESTED_VALID) {
		output_line(&in->out, GREEN, "VALID: signed by %s key %s",
			    str_eq(trust, "own") ? "this record's"
						 : "the trusted",
			    key);
		print_summary(&in->out, o);
	} else {
		output_line(&in->out, RED, "%s: %s", states[result], why);
		if (result == ATTESTED_UNTRUSTED)
			output_line(&in->out, PLAIN,
				    "Give the signer's with --key; there, "
				    "'skilltrail checkpoint --public-key' "
				    "prints it.");
	}
	return result == ATTESTED_VALID ? STATUS_FINE : STATUS_FINDINGS;
}

static enum status check(struct invocation *in, const char *file)
{
	enum status status = STATUS_FAILED;
	struct public_keys keys = { 0 };
	struct buf text = { 0 };
	json_object *o = NULL;
	const char *trust, *why = NULL;
	enum attested result;

	if (input_text(file, &text, ATTESTATION_MAX) < 0 ||
	    !(trust = input_keys(in, &keys)))
		goto out;
	result = attestation_check(buf_span(&text), &keys, &o, &why);
	if (result == ATTESTED_UNKNOWN)
		error_invalid("cannot check '%s' as an attestation: %s", file,
			      why);
	else
		status = report(in, result, o, why, keys.n ? trust : NULL);
	if (result == ATTESTED_UNTRUSTED && !keys.n)
		status = STATUS_BLIND;
out:
	json_object_put(o);
	buf_release(&text);
	free(keys.v);
	return status;
}

static enum status run(struct invocation *in)
{
	const char *file = flag(in, "verify");

	if (file ? in->count : !in->count || flag(in, "key")) {
		error_invalid("usage: skilltrail attest ID, or --verify FILE "
			      "[--key KEY]");
		return STATUS_FAILED;
	}
	return file ? check(in, file) : sign(in);
}

const struct command attest_command = {
	.name = "attest",
	.operands = "ID",
	.summary = "sign an account of a revocation, or check one",
	.max = 1,
	.run = run,
	.flags = { { "verify", "FILE", "check this attestation", 0 },
		   FLAG_KEY },
	.reports = true,
};
