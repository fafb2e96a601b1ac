#include <unistd.h>

#include "agent/cli/command.h"
#include "agent/revoke/gate.h"
#include "agent/revoke/resolve.h"
#include "agent/store/label.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"

#define REQUEST_MAX (32 * MIB)

struct resolve_result {
	struct buf asked; /* with the path, if the name is shared */
	struct resolved_skill skill;
};

/*
 * The hook takes the last line. A denial by the record goes out at once, so
 * that it stands if reading the disk takes too long.
 */
static void deny_at_once(void *out, json_object *denial)
{
	output_json(out, denial);
	output_flush(out);
}

/* Answers skilltrail-hook. It waits for no watcher and takes no lock. */
static enum status answer_hook(struct invocation *in)
{
	struct buf request = { 0 };
	struct store *s = NULL;
	json_object *o = NULL;

	if (file_read_fd(STDIN_FILENO, &request, REQUEST_MAX) < 0) {
		error_errno("cannot read the request");
	} else if ((s = store_open_reader(in->settings.state_dir))) {
		o = gate_by_disk(&in->settings, s, buf_span(&request),
				 deny_at_once, &in->out);
	}
	store_close(s);
	buf_release(&request);
	if (!o)
		return STATUS_FAILED;
	output_json(&in->out, o);
	json_object_put(o);
	return STATUS_FINE;
}

static void print(struct output *out, const struct resolve_result *r)
{
	bool allowed = r->skill.state < RESOLVE_UNKNOWN;

	output_line(out, allowed ? GREEN : RED, "%s %s: %s",
		    allowed ? "ALLOWED" : "REFUSED", buf_str(&r->asked),
		    r->skill.reason);
}

static void encode(json_object *o, const struct resolve_result *r)
{
	resolved_skill_encode(o, &r->skill);
}

static void label_result(struct resolve_result *r, const char *state_dir)
{
	struct store *s = r->skill.path && !strchr(buf_str(&r->asked), '/')
				  ? store_open_reader(state_dir)
				  : NULL;

	if (s)
		label_path(&r->asked, s, r->skill.name, r->skill.path);
	store_close(s);
}

static enum status run(struct invocation *in)
{
	enum status status = STATUS_FAILED;
	struct resolve_result r = { 0 };
	char *cwd;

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
	buf_adds(&r.asked, in->operands[0]);
	cwd = getcwd(NULL, 0);
	if (resolve_current(&r.skill, &in->settings, cwd, in->operands[0]) ==
	    0) {
		if (!in->json)
			label_result(&r, in->settings.state_dir);
		OUTPUT_RESULT(in, &r, print, encode);
		if (r.skill.state < RESOLVE_UNKNOWN)
			status = STATUS_FINE;
		else if (r.skill.state == RESOLVE_UNKNOWN && r.skill.path)
			status = STATUS_BLIND;
		else
			status = STATUS_FINDINGS;
	}
	resolved_skill_release(&r.skill);
	buf_release(&r.asked);
	free(cwd);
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
