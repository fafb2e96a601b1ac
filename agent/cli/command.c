#include "agent/cli/command.h"

#include <getopt.h>

#include "agent/store/review_queue.h"
#include "agent/store/set_aside.h"
#include "agent/store/upgrade.h"
#include "scanner/base/log.h"
#include "scanner/base/suggest.h"

#define HELP_COLUMN 24

static const struct flag common_flags[] = {
	{ "json", NULL, "print one JSON object", 0 },
	{ "color", "auto|always|never", "auto means on a terminal", 0 },
	{ "no-pager", NULL, "do not page long output", 0 },
	{ "help", NULL, "show this help", 'h' },
};

const struct flag *flag_at(const struct command *c, int i)
{
	if (i < FLAGS_MAX)
		return c->flags[i].name ? &c->flags[i] : NULL;
	if ((i == FLAG_JSON && !c->reports) ||
	    (i == FLAG_NO_PAGER && !c->queries))
		return NULL;
	return &common_flags[i - FLAGS_MAX];
}

const char *flag(const struct invocation *in, const char *name)
{
	for (size_t i = 0; i < FLAGS_MAX; i++)
		if (str_eq(in->command->flags[i].name, name))
			return in->values[i];
	die("%s has no flag '%s'", in->command->name, name);
}

void command_help(const struct command *c, struct output *out)
{
	struct buf *text = &out->text;

	buf_addf(text, "usage: skilltrail %s [OPTION...]%s%s\n\n%c%s.\n\n",
		 c->name, *c->operands ? " " : "", c->operands,
		 c->summary[0] & ~32, c->summary + 1);
	for (int i = 0; i < FLAGS_ALL; i++) {
		const struct flag *f = flag_at(c, i);
		size_t start = text->n;

		if (!f)
			continue;
		if (f->letter)
			buf_addf(text, "  -%c, --%s", f->letter, f->name);
		else
			buf_addf(text, "      --%s", f->name);
		if (f->value)
			buf_addf(text, " %s", f->value);
		if (text->n - start + 2 > HELP_COLUMN) {
			buf_addc(text, '\n');
			start = text->n;
		}
		buf_addf(text, "%*s%s\n", (int)(start + HELP_COLUMN - text->n),
			 "", f->help);
	}
	if (strstr(c->operands, "SKILL"))
		buf_adds(text, "\nSKILL is a name or a path, and @N picks a "
			       "version.\n");
}

/* A query goes on, with what is known, if the upgrade cannot be finished. */
static struct store *open_upgraded(const struct invocation *in)
{
	struct store *s = store_open_reader(in->settings.state_dir);

	if (!s || in->watcher.running || in->command->chain_only ||
	    !upgrade_is_pending(s))
		return s;
	store_close(s);
	if (client_upgrade(&in->settings) < 0)
		error_log();
	return store_open_reader(in->settings.state_dir);
}

int query_begin(struct invocation *in)
{
	long long unread, backlog;
	bool running;

	in->watcher = client_wait(&in->settings);
	running = in->watcher.running;
	in->store = open_upgraded(in);
	if (!in->store)
		return -1;
	if (!in->watcher.answered) {
		int64_t looked = store_get(in->store, META_LAST_SCAN);

		if (!looked)
			log_note("nothing has been recorded yet; "
				 "run 'skilltrail watch' or 'skilltrail sync'");
		else
			log_note("%s; the record is from %s",
				 running ? "the watcher is behind"
					 : "no watcher is running",
				 output_age(looked).s);
	}
	if (running && store_outdated(in->store))
		log_note("the watcher is of an earlier release; restart it, as "
			 "'skilltrail doctor' says");
	if (!in->command->chain_only && upgrade_is_pending(in->store))
		log_note("the store is of an earlier release, so no pack is "
			 "known and each copy counts as a skill of its own, "
			 "until this release can write to it");
	if ((unread = store_get(in->store, META_UNREAD)))
		log_note(
			"%lld%% of past sessions are unread, so origins may be "
			"missing; 'skilltrail sync' %s",
			unread, running ? "waits for them" : "reads on");
	if ((backlog = review_backlog(in->store).versions))
		log_note("%lld version%s not attributed yet, so origins may be "
			 "missing; 'skilltrail sync' %s",
			 backlog, backlog == 1 ? " is" : "s are",
			 running ? "waits for that" : "does that");
	if (set_aside_exists(in->store))
		log_note("some work has been set aside, so versions or origins "
			 "may be missing; see 'skilltrail status'");
	return 0;
}

static int bad_flag(const struct command *c, const char *argument,
		    bool lacks_value)
{
	char letter[] = { '-', (char)optopt, '\0' };
	struct suggestion near;

	suggestion_init(&near, argument + strspn(argument, "-"));
	if (lacks_value)
		return error_invalid("'%s' needs a value", argument);
	for (int i = 0; i < FLAGS_ALL; i++)
		if (flag_at(c, i))
			suggest(&near, span_of(flag_at(c, i)->name));
	if (!span_starts(span_of(argument), "--"))
		argument = letter;
	else if (near.best[0])
		return error_invalid(
			"%s has no option '%s'; did you mean '--%s'?", c->name,
			argument, near.best);
	return error_invalid(
		"%s has no option '%s'; see 'skilltrail %s --help'", c->name,
		argument, c->name);
}

static const char *value_of(struct invocation *in, const struct flag *f)
{
	if (!span_ends(span_of(f->value), ",..."))
		return f->value ? optarg : "";
	buf_addf(&in->joined, "%s%s", in->joined.n ? "," : "", optarg);
	return buf_str(&in->joined);
}

/* Sets the value of each flag that is given, and leaves optind after them. */
static int parse_flags(struct invocation *in, int argc, char **argv,
		       const char **values)
{
	const struct command *c = in->command;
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
				values[i] = value_of(in, flag_at(c, i));
	}
	return 0;
}

enum status invoke_ready(struct invocation *in)
{
	enum status status;

	if (!in->command->queries)
		return in->command->run(in);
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

enum status invoke(struct invocation *in, int argc, char **argv)
{
	const struct command *c = in->command;
	const char *values[FLAGS_ALL] = { 0 };

	if (parse_flags(in, argc, argv, values) < 0 ||
	    output_set_colour(&in->out, values[FLAG_COLOR]) < 0)
		return STATUS_FAILED;
	if (values[FLAG_HELP]) {
		command_help(c, &in->out);
		return STATUS_FINE;
	}
	in->operands = argv + optind;
	in->count = (size_t)(argc - optind);
	if (in->count < c->min || in->count > c->max) {
		error_invalid("usage: skilltrail %s [OPTION...] %s", c->name,
			      c->operands);
		return STATUS_FAILED;
	}
	memcpy(in->values, values, sizeof(in->values));
	in->out.may_page =
		c->queries && !values[FLAG_NO_PAGER] && !values[FLAG_JSON];
	in->json = values[FLAG_JSON] ? json_object_new_object() : NULL;
	if (!c->bare && settings_load(&in->settings) < 0)
		return STATUS_FAILED;
	return invoke_ready(in);
}
