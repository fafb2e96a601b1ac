#include "agent/cli/invoke.h"

#include <getopt.h>

#include "agent/cli/help.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/suggest.h"

static int bad_flag(const struct command *c, const char *argument,
		    bool lacks_value)
{
	char letter[] = { '-', (char)optopt, '\0' };
	struct suggestion near = { .typed = argument + strspn(argument, "-") };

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

/* Fills in a value for each flag given, and leaves optind after them. */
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

enum status invoke_ready(struct invocation *in)
{
	return in->command->queries ? query(in) : in->command->run(in);
}

enum status invoke(struct invocation *in, int argc, char **argv)
{
	const struct command *c = in->command;
	const char *values[FLAGS_ALL] = { 0 };

	if (parse_flags(in, argc, argv, values) < 0 ||
	    output_set_colour(&in->out, values[FLAG_COLOR]) < 0)
		return STATUS_FAILED;
	if (values[FLAG_HELP]) {
		help_describe(c, &in->out);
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
