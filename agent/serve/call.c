#include "agent/serve/call.h"

#include "agent/cli/invoke.h"
#include "agent/serve/binding.h"
#include "agent/serve/retry.h"
#include "agent/store/operation.h"
#include "agent/store/revocation.h"
#include "scanner/base/actor.h"
#include "scanner/base/log.h"

/* What the command would have said on standard error. */
struct complaints {
	struct strings notes;
	struct buf errors;
	enum log_kind worst;
};

static void hear(void *context, enum log_kind kind, const char *message)
{
	struct complaints *c = context;

	if (kind == LOG_NOTE)
		strings_add(&c->notes, message);
	else
		buf_addf(&c->errors, "%s%s", c->errors.n ? "\n" : "", message);
	c->worst = MAX(c->worst, kind);
}

static void refuse(struct reply *reply, const struct complaints *c)
{
	static const unsigned codes[] = {
		[LOG_NOTE] = 500,
		[LOG_ERROR] = 400,
		[LOG_MISSING] = 404,
		[LOG_FAULT] = 500,
	};

	reply_refuse(reply, codes[c->worst], "%s",
		     c->errors.n ? buf_str(&c->errors) : "the command failed");
}

/* A key that may only read must not set a half-done change going again. */
static int check_settled(const char *state_dir, struct reply *refusal)
{
	struct store *s = store_open_reader(state_dir);
	struct operation op = { 0 };
	bool open = s && (operation_unfinished(s, &op) ||
			  chain_last(s, ENTRY_CLOSURE) <
				  chain_last(s, ENTRY_REVOCATION));

	operation_release(&op);
	store_close(s);
	return open ? reply_refuse(refusal, 409,
				   "a change to skills is under way, or was "
				   "cut short; 'skilltrail sync' takes it up")
		    : 0;
}

static enum status run(struct binding *b, const struct route *route,
		       struct reply *reply)
{
	enum status status;

	if (route->recovers &&
	    check_settled(b->in.settings.state_dir, reply) < 0)
		return STATUS_FAILED;
	status = invoke_ready(&b->in);
	if (status == STATUS_FAILED)
		return status;
	if (route->list)
		binding_page(b, route);
	reply_json(reply, 200, b->in.json);
	reply_header(reply, "Skilltrail-Status",
		     (const char[]){ (char)('0' + status), '\0' });
	return status;
}

static void run_once(struct binding *b, const struct request *r,
		     struct reply *reply)
{
	struct retry retry;

	if (retry_open(&retry, &b->in.settings, r, reply) == 0 &&
	    !reply->code) {
		enum status status = run(b, r->route, reply);

		/* Without a key, a repeat tries what fell short. */
		if (r->retry_key ? status != STATUS_FAILED
				 : status == STATUS_FINE)
			retry_keep(&retry, reply);
	}
	retry_close(&retry);
}

void call_run(struct request *r, struct reply *reply)
{
	const struct route *route = r->route;
	struct complaints heard = { 0 };
	struct binding b = { 0 };

	log_divert(hear, &heard);
	actor_set_key(r->key);
	if ((route->reads_body || request_add_body(r, reply) == 0) &&
	    binding_make(&b, r, reply) == 0) {
		if (settings_load(&b.in.settings) < 0)
			heard.worst = LOG_FAULT;
		else if (route_writes(route) && !b.preview &&
			 (r->retry_key || route->repeats))
			run_once(&b, r, reply);
		else
			run(&b, route, reply);
	}
	log_divert(NULL, NULL);
	if (!reply->code)
		refuse(reply, &heard);
	EACH (note, heard.notes)
		reply_header(reply, "Skilltrail-Note", *note);
	strings_release(&heard.notes);
	buf_release(&heard.errors);
	binding_release(&b);
}
