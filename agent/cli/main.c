#include <getopt.h>

#include "agent/cli/command.h"
#include "agent/cli/grid.h"
#include "agent/watch/privilege.h"
#include "agent/watch/queue.h"
#include "scanner/base/clock.h"
#include "scanner/base/log.h"
#include "scanner/base/suggest.h"

#define VERSION "0.1.0"

static const struct command *const commands[] = {
	&watch_command,	      &sync_command,	&feed_command,
	&status_command,      &log_command,	&show_command,
	&diff_command,	      &blame_command,	&trace_command,
	&descendants_command, &graph_command,	&report_command,
	&acknowledge_command, &reach_command,	&restore_command,
	&revoke_command,      &resolve_command, &waive_command,
	&replay_command,      &rebuild_command, &attest_command,
	&verify_command,      &head_command,	&checkpoint_command,
	&export_command,      &forget_command,	&gc_command,
	&backup_command,      &setup_command,
};

/* Numbered after a command's own. */
enum { FLAG_JSON = FLAGS_MAX, FLAG_COLOR, FLAG_NO_PAGER, FLAG_HELP, FLAGS_ALL };

static const struct flag common_flags[] = {
	{ "json", NULL, "print one JSON object", 0 },
	{ "color", "WHEN", "always, never, or auto: on a terminal", 0 },
	{ "no-pager", NULL, "do not page long output", 0 },
	{ "help", NULL, "show this help", 'h' },
};

/* NULL if the command has no such flag. */
static const struct flag *flag_at(const struct command *c, int i)
{
	if (i < FLAGS_MAX)
		return c->flags[i].name ? &c->flags[i] : NULL;
	if ((i == FLAG_JSON && !c->reports) ||
	    (i == FLAG_NO_PAGER && !c->queries))
		return NULL;
	return &common_flags[i - FLAGS_MAX];
}

static void list_commands(struct output *out)
{
	struct grid g = { .indent = 2 };

	buf_adds(&out->text,
		 "usage: skilltrail COMMAND [OPTION...] [ARGUMENT...]\n\n"
		 "Records every change to your agents' skills, and where "
		 "each line came from.\n\n");
	for (size_t i = 0; i < LEN(commands); i++) {
		grid_cell(&g, PLAIN, "%s", commands[i]->name);
		grid_cell(&g, PLAIN, "%s", commands[i]->summary);
		grid_end_row(&g);
	}
	grid_print(&g, out);
	buf_adds(&out->text,
		 "\nStart with 'skilltrail watch'. For more, see 'skilltrail "
		 "COMMAND --help'\nand 'man skilltrail'.\n");
}

static void describe(const struct command *c, struct output *out)
{
	struct grid g = { .indent = 2 };

	buf_addf(&out->text,
		 "usage: skilltrail %s [OPTION...]%s%s\n\n%c%s.\n\n", c->name,
		 *c->operands ? " " : "", c->operands, c->summary[0] & ~32,
		 c->summary + 1);
	for (int i = 0; i < FLAGS_ALL; i++) {
		const struct flag *f = flag_at(c, i);

		if (!f)
			continue;
		grid_cell(&g, PLAIN, "%c%c%c --%s %s", f->letter ? '-' : ' ',
			  f->letter ? f->letter : ' ', f->letter ? ',' : ' ',
			  f->name, f->value ? f->value : "");
		grid_cell(&g, PLAIN, "%s", f->help);
		grid_end_row(&g);
	}
	grid_print(&g, out);
	if (strstr(c->operands, "SKILL"))
		buf_adds(&out->text, "\nSKILL is a name or a path, and @N "
				     "picks a version.\n");
}

static const struct command *find_command(const char *name)
{
	struct suggestion near = { .typed = name };

	for (size_t i = 0; i < LEN(commands); i++) {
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

static int bad_flag(const struct command *c, const char *argument,
		    bool lacks_value)
{
	char letter[] = { '-', (char)optopt, '\0' };
	struct suggestion near = { .typed = argument + strspn(argument, "-") };

	if (lacks_value)
		return log_error("'%s' needs a value", argument);
	for (int i = 0; i < FLAGS_ALL; i++)
		if (flag_at(c, i))
			suggest(&near, span_of(flag_at(c, i)->name));
	if (!span_starts(span_of(argument), "--"))
		argument = letter;
	else if (near.best[0])
		return log_error("%s has no option '%s'; did you mean '--%s'?",
				 c->name, argument, near.best);
	return log_error("%s has no option '%s'; see 'skilltrail %s --help'",
			 c->name, argument, c->name);
}

/* Fills in a value for each flag that is given, and leaves optind after them.
 */
static int parse_flags(const struct command *c, int argc, char **argv,
		       const char **values)
{
	struct option options[FLAGS_ALL + 1] = { 0 }, *next = options;
	char letters[2 * FLAGS_ALL + 2] = ":", *end = letters + 1;
	int codes[FLAGS_ALL] = { 0 }, code;

	for (int i = 0; i < FLAGS_ALL; i++) {
		const struct flag *f = flag_at(c, i);

		if (!f)
			continue;
		codes[i] = f->letter ? f->letter : 256 + i;
		*next++ = (struct option){ f->name, f->value != NULL, NULL,
					   codes[i] };
		if (f->letter)
			*end++ = f->letter;
		if (f->letter && f->value)
			*end++ = ':';
	}
	while ((code = getopt_long(argc, argv, letters, options, NULL)) != -1) {
		if (code == '?' || code == ':')
			return bad_flag(c, argv[optind - 1], code == ':');
		for (int i = 0; i < FLAGS_ALL; i++)
			if (codes[i] == code)
				values[i] = optarg ? optarg : "";
	}
	return 0;
}

static enum status query(struct invocation *in)
{
	enum status status;

	if (query_begin(in) < 0)
		return STATUS_FAILED;
	status = in->command->run(in);
	if (status == STATUS_FINE && store_failed(in->store))
		status = STATUS_FAILED;
	if (status == STATUS_FINE && !store_exists(in->store))
		status = STATUS_BLIND;
	store_close(in->store);
	return status;
}

static enum status run(struct invocation *in, int argc, char **argv)
{
	const struct command *c = in->command;
	const char *values[FLAGS_ALL] = { 0 };

	if (parse_flags(c, argc, argv, values) < 0 ||
	    output_set_colour(&in->out, values[FLAG_COLOR]) < 0)
		return STATUS_FAILED;
	if (values[FLAG_HELP]) {
		describe(c, &in->out);
		return STATUS_FINE;
	}
	in->operands = argv + optind;
	in->count = (size_t)(argc - optind);
	if (in->count < c->min || in->count > c->max) {
		log_error("usage: skilltrail %s [OPTION...] %s", c->name,
			  c->operands);
		return STATUS_FAILED;
	}
	memcpy(in->values, values, sizeof(in->values));
	in->out.may_page =
		c->queries && !values[FLAG_NO_PAGER] && !values[FLAG_JSON];
	in->json = values[FLAG_JSON] ? json_object_new_object() : NULL;
	if (settings_load(&in->settings) < 0)
		return STATUS_FAILED;
	return c->queries ? query(in) : c->run(in);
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
			 queue_reader);
		return STATUS_FINE;
	}
	in->command = find_command(argv[help ? 2 : 1]);
	if (!in->command)
		return STATUS_FAILED;
	if (!help)
		return run(in, argc - 1, argv + 1);
	describe(in->command, &in->out);
	return STATUS_FINE;
}

int main(int argc, char **argv)
{
	struct invocation in = { 0 };
	enum status status;

	privilege_drop();
	output_init(&in.out);
	status = dispatch(&in, argc, argv);
	if (in.json && status != STATUS_FAILED)
		output_json(&in.out, in.json);
	if (output_flush(&in.out) < 0)
		status = STATUS_FAILED;
	json_object_put(in.json);
	settings_release(&in.settings);
	return (int)status;
}
