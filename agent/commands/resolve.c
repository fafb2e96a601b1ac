#include <unistd.h>

#include "agent/cli/command.h"
#include "agent/cli/operands.h"
#include "agent/revoke/gate.h"
#include "agent/revoke/resolve.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"

#define REQUEST_MAX (32 * MIB)

/* Sets `revoking` if there has been a revocation. */
static int ask(const struct invocation *in, json_object *o, bool *revoking)
{
	struct store *s = store_open_reader(in->settings.state_dir);
	char *cwd = getcwd(NULL, 0);
	struct buf why = { 0 };
	int rc = s ? answer_resolve(o, s, cwd, in->operands[0], &why) : -1;

	*revoking = s && revocations_exist(s);
	operand_complain(&why, rc);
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
		return json_true(o, "blind") ? STATUS_BLIND : STATUS_FINDINGS;
	if (!revoking || !w.running || w.answered)
		return STATUS_FINE;
	answer_unknown(o, "the watcher is behind, so it may have changed");
	return STATUS_BLIND;
}

/* The hook takes the last line, so a denial stands if the look is cut short. */
static json_object *ask_gate(struct invocation *in, struct store *s,
			     struct span request)
{
	json_object *recorded = gate_by_record(s, request);

	if (recorded && json_object_object_length(recorded)) {
		output_json(&in->out, recorded);
		output_flush(&in->out);
	}
	json_object_put(recorded);
	return gate_by_disk(&in->settings, s, request);
}

/* For skilltrail-hook. It waits for no watcher and takes no lock. */
static enum status answer_hook(struct invocation *in)
{
	struct buf request = { 0 };
	struct store *s = NULL;
	json_object *o = NULL;

	if (file_read_fd(STDIN_FILENO, &request, REQUEST_MAX) < 0)
		error_errno("cannot read the request");
	else if ((s = store_open_reader(in->settings.state_dir)))
		o = ask_gate(in, s, buf_span(&request));
	store_close(s);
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

	/* A mistake in the settings must not open the gate. */
	if (!in->settings.state_dir && settings_load(&in->settings) < 0 &&
	    !(flag(in, "hook") && in->settings.rules_dir))
		return STATUS_FAILED;
	if (flag(in, "hook"))
		return answer_hook(in);
	if (!in->count) {
		error_invalid(
			"usage: skilltrail resolve [OPTION...] SKILL[@N]");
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
	.bare = true,
};
