#include "agent/store/checkpoint.h"

#include "agent/cli/command.h"
#include "scanner/base/log.h"

struct checkpoint_result {
	struct public_key key;
	struct checkpoint checkpoint;
	struct buf note; /* the checkpoint's; empty if only the key is wanted */
};

static void print(struct output *out, const struct checkpoint_result *r)
{
	if (r->note.n)
		buf_add(&out->text, buf_span(&r->note));
	else
		output_line(out, PLAIN, "%s", public_key_text(&r->key).s);
}

static void encode(json_object *o, const struct checkpoint_result *r)
{
	if (r->note.n) {
		json_set_int(o, "seq", r->checkpoint.head.seq);
		json_set_digest(o, "hash", &r->checkpoint.head.hash);
		json_set_time(o, "time", r->checkpoint.time);
	}
	json_set_str(o, "key", public_key_text(&r->key).s);
	if (r->note.n)
		json_set_str(o, "note", buf_str(&r->note));
}

/* Has the signing key replaced, and updates `key`. */
static int rotate(const struct settings *settings, struct public_key *key)
{
	json_object *request = json_object_new_object(), *reply = NULL;

	json_set_str(request, "old", public_key_text(key).s);
	if (client_run(settings, REQUEST_ROTATE, request, &reply) < 0)
		return -1;
	log_note("key %s has endorsed this key, and has been erased",
		 public_key_id(key).s);
	public_key_parse(json_text(reply, "new"), key);
	json_object_put(reply);
	return 0;
}

static enum status run(struct invocation *in)
{
	struct checkpoint_result r = { 0 };

	if (!signer_public(in->store, &r.key)) {
		log_note("there is no signing key yet; 'skilltrail sync' makes "
			 "one");
		return STATUS_BLIND;
	}
	if (flag(in, "rotate")) {
		if (rotate(&in->settings, &r.key) < 0)
			return STATUS_FAILED;
	} else if (!flag(in, "public-key")) {
		if (!chain_head(in->store).seq) {
			log_note("the chain is EMPTY, so there is nothing to "
				 "sign");
			return STATUS_BLIND;
		}
		if (checkpoint_make(in->store, &r.checkpoint) < 0)
			return STATUS_FAILED;
		checkpoint_note(&r.note, &r.checkpoint);
	}
	OUTPUT_RESULT(in, &r, print, encode);
	buf_release(&r.note);
	return STATUS_FINE;
}

const struct command checkpoint_command = {
	.name = "checkpoint",
	.operands = "",
	.summary = "sign the chain's length and head, to keep for verify",
	.run = run,
	.flags = { { "public-key", NULL, "print the public key instead", 0 },
		   { "rotate", NULL,
		     "replace the signing key, and print the new public key",
		     0 } },
	.reports = true,
	.queries = true,
};
