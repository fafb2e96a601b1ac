/* Every command, in the groups that the help shows. */
#include "agent/cli/command.h"
#include "scanner/base/suggest.h"

/* clang-format off */
const struct command_group command_groups[] = {
	{ "Start recording, and check that it works", {
		&setup_command,
		&doctor_command,
		&status_command,
		&watch_command,
		&sync_command,
		&feed_command,
	} },
	{ "See what changed, and get it back", {
		&log_command,
		&show_command,
		&diff_command,
		&restore_command,
		&packs_command,
	} },
	{ "Find where a line came from, and where it went", {
		&blame_command,
		&trace_command,
		&grep_command,
		&descendants_command,
		&graph_command,
		&uses_command,
	} },
	{ "Find what needs a look", {
		&reach_command,
		&report_command,
		&acknowledge_command,
		&check_command,
	} },
	{ "Take a bad source out of service, and prove it", {
		&revoke_command,
		&resolve_command,
		&waive_command,
		&replay_command,
		&rebuild_command,
		&attest_command,
	} },
	{ "Check the record", {
		&verify_command,
		&head_command,
		&checkpoint_command,
		&export_command,
	} },
	{ "Look after the store", {
		&backup_command,
		&gc_command,
		&forget_command,
	} },
	{ "Work with other programs", {
		&serve_command,
		&key_command,
		&conformance_command,
		&complete_command,
	} },
	{ 0 },
};
/* clang-format on */

const struct command *command_find(const char *name)
{
	struct suggestion near;

	suggestion_init(&near, name);
	for (const struct command_group *g = command_groups; g->title; g++)
		for (const struct command *const *c = g->commands; *c; c++) {
			if (str_eq(name, (*c)->name))
				return *c;
			suggest(&near, span_of((*c)->name));
		}
	if (near.best[0])
		error_invalid("there is no command '%s'; did you mean '%s'?",
			      name, near.best);
	else
		error_invalid(
			"there is no command '%s'; see 'skilltrail --help'",
			name);
	return NULL;
}
