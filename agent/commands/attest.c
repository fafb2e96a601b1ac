#include "agent/attest/attest.h"

#include "agent/attest/attestation.h"
#include "agent/cli/changes.h"
#include "agent/cli/operands.h"
#include "agent/cli/remaining.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"

#define ATTESTATION_MAX (64 * MIB)

struct attest_result {
	struct attestation attestation;
	struct remaining remaining; /* if the attestation is valid */
	const char *trust; /* where the trusted keys came from; NULL if none */
};

static const char *const states[] = { "VALID", "UNTRUSTED", "INVALID" };

static void encode_document(json_object *o, json_object *document)
{
	JSON_FIELDS (it, document)
		json_set(o, it.key, json_object_get(it.val));
}

/* Says why a verdict is not "clear". The caller frees the text. */
static char *describe_verdict(const char *verdict, const struct remaining *left)
{
	struct buf text = { 0 };

	format_remaining(&text, left, false);
	if (!text.n)
		buf_adds(&text, str_eq(verdict, ATTESTED_BLIND)
					? "a part of the record could not be "
					  "searched"
					: "not everything could be moved");
	return buf_detach(&text);
}

/* Standard output has only the document, and is most often a file. */
static enum status note_verdict(json_object *document)
{
	const char *verdict = json_str(document, "verdict");
	struct remaining left = { 0 };
	char *text;

	if (str_eq(verdict, ATTESTED_CLEAR))
		return STATUS_FINE;
	remaining_decode(&left, document);
	text = describe_verdict(verdict, &left);
	log_note("signed, but not clear: %s", text);
	free(text);
	remaining_release(&left);
	return str_eq(verdict, ATTESTED_BLIND) ? STATUS_BLIND : STATUS_FINDINGS;
}

/* The result is the signed document itself: the signature covers its JSON. */
static enum status sign(struct invocation *in)
{
	json_object *document = json_object_new_object();
	enum status status = STATUS_FAILED;
	int64_t id;
	int rc = parse_id(in->operands[0], &id) < 0 || query_begin(in) < 0
			 ? -1
			 : attest_revocation(document, &in->settings, in->store,
					     id);

	if (rc == 0) {
		OUTPUT_RESULT(in, document, output_json_pretty,
			      encode_document);
		status = note_verdict(document);
	}
	store_close(in->store);
	json_object_put(document);
	return status;
}

static void print_verdict(struct output *out, const struct attest_result *r)
{
	const char *verdict = r->attestation.verdict;
	json_object *document = r->attestation.document;
	size_t elsewhere = json_count(json_get(document, "elsewhere"));
	size_t unsearched = json_count(json_get(document, "not_searched"));
	size_t exposed = json_count(json_get(document, "exposed"));
	bool spared = r->attestation.spared;
	char *text;

	print_remaining(out, &r->remaining, false);
	if (exposed)
		output_line(out, PLAIN, "It names %zu exposed session%s.",
			    exposed, plural((int64_t)exposed));
	if (elsewhere)
		output_line(out, YELLOW,
			    "It names %zu place%s in git or upstream that "
			    "would bring the source back.",
			    elsewhere, plural((int64_t)elsewhere));
	if (unsearched)
		output_line(out, YELLOW,
			    "Not every repository could be searched.");
	if (!verdict) {
		output_line(out, YELLOW,
			    "It does not say what could still be loaded.");
	} else if (str_eq(verdict, ATTESTED_CLEAR)) {
		output_line(out,
			    elsewhere || unsearched || spared ? YELLOW : GREEN,
			    "When it was signed, nothing that was known to "
			    "hold the source could be loaded%s.",
			    spared ? ", except the source itself" : "");
	} else {
		text = describe_verdict(verdict, &r->remaining);
		output_line(out, RED, "Not clear when it was signed: %s.",
			    text);
		free(text);
	}
}

static void print(struct output *out, const struct attest_result *r)
{
	const struct attestation *a = &r->attestation;

	if (a->state != ATTESTED_VALID) {
		output_line(out, RED, "%s: %s", states[a->state], a->problem);
		if (a->state == ATTESTED_UNTRUSTED)
			output_line(out, PLAIN,
				    "Give the signer's with --key; there, "
				    "'skilltrail checkpoint --public-key' "
				    "prints it.");
		return;
	}
	output_line(out, GREEN, "VALID: signed by %s key %s",
		    str_eq(r->trust, "own") ? "this record's" : "the trusted",
		    a->key);
	output_line(out, PLAIN,
		    "revocation %lld of %s (%s%s), as of entry %lld",
		    (long long)a->revocation, a->source, a->mode,
		    a->in_force ? "" : ", NOT IN FORCE", (long long)a->seq);
	output_line(out, PLAIN,
		    "  %zu in quarantine, %zu rebuilt; in service: %zu waived, "
		    "%zu unresolved, %zu not blocked",
		    a->quarantined, a->rebuilt, a->waived, a->unresolved,
		    a->not_blocked);
	print_verdict(out, r);
}

static void encode(json_object *o, const struct attest_result *r)
{
	json_set_str(o, "state", states[r->attestation.state]);
	json_set_str(o, "reason", r->attestation.problem);
	json_set_str(o, "key", r->attestation.key);
	json_set_str(o, "trust", r->trust);
	json_set(o, "verdict", NULL);
	if (r->attestation.state == ATTESTED_VALID && r->attestation.verdict) {
		json_set_str(o, "verdict", r->attestation.verdict);
		remaining_encode(o, &r->remaining);
	}
}

static enum status check(struct invocation *in, const char *file)
{
	enum status status = STATUS_FAILED;
	struct public_keys keys = { 0 };
	struct attest_result r = { 0 };
	struct buf text = { 0 };
	const char *trust;

	if (input_text(file, &text, ATTESTATION_MAX) < 0 ||
	    !(trust = input_keys(in, &keys)))
		goto out;
	r.attestation = attestation_check(buf_span(&text), &keys);
	r.trust = keys.n ? trust : NULL;
	if (r.attestation.state == ATTESTED_UNKNOWN) {
		error_invalid("cannot check '%s' as an attestation: %s", file,
			      r.attestation.problem);
		goto out;
	}
	if (r.attestation.state == ATTESTED_VALID)
		remaining_decode(&r.remaining, r.attestation.document);
	OUTPUT_RESULT(in, &r, print, encode);
	if (r.attestation.state == ATTESTED_UNTRUSTED && !keys.n)
		status = STATUS_BLIND;
	else
		status = r.attestation.state == ATTESTED_VALID
				 ? STATUS_FINE
				 : STATUS_FINDINGS;
out:
	remaining_release(&r.remaining);
	json_object_put(r.attestation.document);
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
