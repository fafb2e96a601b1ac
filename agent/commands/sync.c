#include "agent/cli/command.h"
#include "agent/restore/recover.h"

static enum status run(struct invocation *in)
{
	struct client client = { .settings = &in->settings, .enforced = true };

	if (flag(in, "retry") && client_run(&in->settings, REQUEST_RETRY,
					    json_object_new_object(), NULL) < 0)
		return STATUS_FAILED;
	if (client_sync(&client) < 0 || change_recover(&in->settings) < 0)
		return STATUS_FAILED;
	if (in->json)
		json_set_bool(in->json, "synced", true);
	return STATUS_FINE;
}

const struct command sync_command = {
	.name = "sync",
	.operands = "",
	.summary = "record every earlier change, with or without a watcher",
	.run = run,
	.flags = { { "retry", NULL, "try the work that was set aside again",
		     0 } },
	.reports = true,
};
