#include "agent/cli/command.h"
#include "agent/rewind/rewind.h"

static enum status run(struct invocation *in)
{
	struct client client = { .settings = &in->settings };

	if (client_sync(&client) < 0 || rewind_recover(&in->settings) < 0)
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
	.reports = true,
};
