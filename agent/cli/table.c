#include "agent/cli/table.h"

#include "scanner/base/log.h"
#include "scanner/base/suggest.h"

/* clang-format off */
const struct command *const commands[] = {
	&watch_command,
	&sync_command,
	&feed_command,
	&status_command,
	&log_command,
	&show_command,
	&diff_command,
	&blame_command,
	&trace_command,
	&descendants_command,
	&graph_command,
	&report_command,
	&acknowledge_command,
	&reach_command,
	&restore_command,
	&revoke_command,
	&resolve_command,
	&waive_command,
	&replay_command,
	&rebuild_command,
	&attest_command,
	&verify_command,
	&head_command,
	&checkpoint_command,
	&export_command,
	&forget_command,
	&gc_command,
	&backup_command,
	&setup_command,
	NULL,
};
/* clang-format on */

const struct command *command_find(const char *name)
{
	struct suggestion near = { .typed = name };

	for (size_t i = 0; commands[i]; i++) {
		if (str_eq(name, commands[i]->name))
			return commands[i];
		suggest(&near, span_of(commands[i]->name));
	}
	if (near.best[0])
		log_error("there is no command '%s'; did you mean '%s'?", name,
			  near.best);
	else
		log_error("there is no command '%s'; see 'skilltrail --help'",
			  name);
	return NULL;
}
