#include "agent/store/checkpoint.h"

#include "agent/cli/command.h"
#include "scanner/base/log.h"

static enum status print_key(struct invocation *in, const char *key)
{
	if (in->json)
		json_set_str(in->json, "key", key);
	else
		output_line(&in->out, PLAIN, "%s", key);
	return STATUS_FINE;
}

static enum status rotate(struct invocation *in, const struct public_key *old)
{
	json_object *request = json_object_new_object(), *reply = NULL;
	enum status status = STATUS_FAILED;

	json_set_str(request, "old", public_key_text(old).s);
	if (client_run(&in->settings, REQUEST_ROTATE, request, &reply) == 0) {
		log_note("key %s has endorsed this key, and has been erased",
			 public_key_id(old).s);
		status = print_key(in, json_text(reply, "new").p);
	}
	json_object_put(reply);
	return status;
}

static enum status sign(struct invocation *in, const struct public_key *key)
{
	struct buf note = { 0 };
	struct checkpoint c;

	if (!chain_head(in->store).seq) {
		log_note("the chain is EMPTY, so there is nothing to sign");
		return STATUS_BLIND;
	}
	if (checkpoint_make(in->store, &c) < 0)
		return STATUS_FAILED;
	checkpoint_note(in->json ? &note : &in->out.text, &c);
	if (in->json) {
		json_set_int(in->json, "seq", c.head.seq);
		json_set_str(in->json, "hash", digest_hex(&c.head.hash).s);
		json_set_time(in->json, "time", c.time);
		json_set_str(in->json, "key", public_key_text(key).s);
		json_set_str(in->json, "note", buf_str(&note));
	}
	buf_release(&note);
	return STATUS_FINE;
}

static enum status run(struct invocation *in)
{
	struct public_key key;

	if (!signer_public(in->store, &key)) {
		log_note("there is no signing key yet; 'skilltrail sync' makes "
			 "one");
		return STATUS_BLIND;
	}
	if (flag(in, "rotate"))
		return rotate(in, &key);
	if (flag(in, "public-key"))
		return print_key(in, public_key_text(&key).s);
	return sign(in, &key);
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
