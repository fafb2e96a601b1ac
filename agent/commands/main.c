#include "agent/attribute/task.h"
#include "agent/cli/command.h"
#include "agent/enforce/round.h"
#include "agent/notice/judging.h"
#include "agent/store/verify_worker.h"
#include "scanner/git/client.h"
#include "scanner/os/inotify_queue.h"
#include "scanner/os/privilege.h"

#define VERSION "0.1.0"

static void list_commands(struct output *out)
{
	buf_adds(&out->text,
		 "usage: skilltrail COMMAND [OPTION...] [ARGUMENT...]\n\n"
		 "Records every change to your agents' skills, and where "
		 "each line came from.\n");
	for (const struct command_group *g = command_groups; g->title; g++) {
		buf_addc(&out->text, '\n');
		output_line(out, BOLD, "%s:", g->title);
		for (const struct command *const *c = g->commands; *c; c++)
			output_line(out, PLAIN, "  %-11s  %s", (*c)->name,
				    (*c)->summary);
	}
	buf_adds(&out->text,
		 "\nStart with 'skilltrail setup'. For more, see 'skilltrail "
		 "COMMAND --help'\nand 'man skilltrail'.\n");
}

static enum status dispatch(struct invocation *in, int argc, char **argv)
{
	bool help = argc > 1 && str_in(argv[1], "help --help -h");

	if (argc < 2 || (help && argc == 2)) {
		list_commands(&in->out);
		return help ? STATUS_FINE : STATUS_FAILED;
	}
	if (str_in(argv[1], "version --version")) {
		buf_addf(&in->out.text,
			 "skilltrail " VERSION " (events read by %s)\n",
			 inotify_queue_reader);
		return STATUS_FINE;
	}
	in->command = command_find(argv[help ? 2 : 1]);
	if (!in->command)
		return STATUS_FAILED;
	if (!help)
		return invoke(in, argc - 1, argv + 1);
	command_help(in->command, &in->out);
	return STATUS_FINE;
}

int main(int argc, char **argv)
{
	struct invocation in = { 0 };
	enum status status;

	privilege_drop();
	git_client_init(argv[0]);
	if (str_eq(argv[0], WORKER_NAME))
		return task_main();
	if (str_eq(argv[0], ROUND_WORKER_NAME))
		return round_main();
	if (str_eq(argv[0], JUDGING_WORKER_NAME))
		return judging_main();
	if (str_eq(argv[0], VERIFY_WORKER_NAME))
		return verify_worker_main();
	output_init(&in.out);
	status = dispatch(&in, argc, argv);
	error_log();
	if (in.json && status != STATUS_FAILED)
		output_json(&in.out, in.json);
	if (output_flush(&in.out) < 0)
		status = STATUS_FAILED;
	error_log();
	json_object_put(in.json);
	buf_release(&in.joined);
	settings_release(&in.settings);
	return (int)status;
}
