#include "agent/serve/call.h"

#include "agent/cli/invoke.h"
#include "agent/restore/recover.h"
#include "agent/serve/args.h"
#include "agent/serve/retry.h"
#include "scanner/base/actor.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"

static enum status run(struct args *b, const struct api_route *route,
		       struct reply *reply)
{
	enum status status;

	/* A key that may only read must not set a half-done change going. */
	if (route->recovers && change_unfinished(&b->in.settings)) {
		reply_refuse(reply, 409,
			     "a change to skills is under way, or was "
			     "cut short; 'skilltrail sync' takes it up");
		return STATUS_FAILED;
	}
	status = invoke_ready(&b->in);
	if (status == STATUS_FAILED)
		return status;
	if (route->list)
		args_page(b, route);
	reply_json(reply, 200, b->in.json);
	reply_header(reply, "Skilltrail-Status",
		     (const char[]){ (char)('0' + status), '\0' });
	return status;
}

static void run_once(struct args *b, const struct request *r,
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

/* Bad settings are no fault of the request. */
static void fail_settings(struct reply *reply)
{
	char *cause = error_take_message();

	reply_refuse(reply, 500, "%s", cause);
	free(cause);
}

void call_run(struct request *r, struct reply *reply)
{
	const struct api_route *route = r->route;
	struct strings notes = { 0 };
	struct args b = { 0 };

	log_to_list(&notes);
	actor_set_key(r->key);
	if ((route->reads_body || request_add_body(r, reply) == 0) &&
	    args_make(&b, r, reply) == 0) {
		if (settings_load(&b.in.settings) < 0)
			fail_settings(reply);
		else if (route_writes(route) && !b.preview &&
			 (r->retry_key || route->repeats))
			run_once(&b, r, reply);
		else
			run(&b, route, reply);
	}
	log_to_list(NULL);
	if (!reply->code)
		reply_error(reply);
	EACH (note, notes)
		reply_header(reply, "Skilltrail-Note", *note);
	strings_release(&notes);
	args_release(&b);
}
