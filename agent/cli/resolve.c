#include <unistd.h>

#include "agent/cli/command.h"
#include "agent/cli/subject.h"
#include "agent/rewind/gate.h"
#include "agent/rewind/resolve.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"

#define REQUEST_MAX (32 * MIB)

/* Sets `revoking` if there has been a revocation. */
static int ask(const struct invocation *in, json_object *o, bool *revoking)
{
	struct store *s = store_open_reader(in->settings.state_dir);
	char *cwd = getcwd(NULL, 0);
	struct buf why = { 0 };
	int rc = s ? answer_resolve(o, s, cwd, in->operands[0], &why) : -1;

	*revoking = s && chain_last(s, ENTRY_REVOCATION);
	subject_complain(&why, rc);
	store_close(s);
	free(cwd);
	return rc;
}

/* An old record must not let a skill pass, so without a watcher we look. */
static enum status decide(struct invocation *in, json_object *o)
{
	struct client client = { .settings = &in->settings };
	struct watcher w = client_wait(&in->settings);
	bool revoking;

	if (ask(in, o, &revoking) < 0)
		return STATUS_FAILED;
	if (!w.running && (revoking || !json_true(o, "allowed")) &&
	    (client_sync(&client) < 0 || ask(in, o, &revoking) < 0))
		return STATUS_FAILED;
	if (!json_true(o, "allowed"))
		return STATUS_FINDINGS;
	if (!revoking || !w.running || w.answered)
		return STATUS_FINE;
	answer_unknown(o, "the watcher is behind, so it may have changed");
	return STATUS_BLIND;
}

/* NULL if the record cannot be read. Sets `stale` if a look could change it. */
static json_object *ask_gate(const struct invocation *in, struct span request,
			     bool *stale)
{
	struct store *s = store_open_reader(in->settings.state_dir);
	json_object *o = s ? gate_answer(s, request) : NULL;

	*stale = o && !json_object_object_length(o) &&
		 chain_last(s, ENTRY_REVOCATION) &&
		 gate_is_about_skill(request);
	store_close(s);
	return o;
}

/* For skilltrail-hook, when there is no watcher to ask. */
static enum status answer_hook(struct invocation *in)
{
	struct client client = { .settings = &in->settings };
	struct buf request = { 0 };
	json_object *o = NULL;
	bool stale = false;

	if (file_read_fd(STDIN_FILENO, &request, REQUEST_MAX) < 0)
		log_errno("cannot read the request");
	else
		o = ask_gate(in, buf_span(&request), &stale);
	if (stale) {
		json_object_put(o);
		o = client_sync(&client) < 0
			    ? NULL
			    : ask_gate(in, buf_span(&request), &stale);
	}
	buf_release(&request);
	if (!o)
		return STATUS_FAILED;
	output_json(&in->out, o);
	json_object_put(o);
	return STATUS_FINE;
}

static enum status run(struct invocation *in)
{
	enum status status;
	json_object *o;

	if (flag(in, "hook"))
		return answer_hook(in);
	if (!in->count) {
		log_error("usage: skilltrail resolve [OPTION...] SKILL[@N]");
		return STATUS_FAILED;
	}
	o = in->json ? json_object_get(in->json) : json_object_new_object();
	status = decide(in, o);
	if (!in->json && status != STATUS_FAILED)
		output_line(&in->out, status ? RED : GREEN, "%s %s: %s",
			    status ? "REFUSED" : "ALLOWED", in->operands[0],
			    json_text(o, "reason").p);
	json_object_put(o);
	return status;
}

const struct command resolve_command = {
	.name = "resolve",
	.operands = "SKILL[@N]",
	.summary = "say whether a skill may be served: exit 0 if so, else 1",
	.max = 1,
	.run = run,
	.flags = { { "hook", NULL,
		     "answer skilltrail-hook (not for use by hand)", 0 } },
	.reports = true,
};
