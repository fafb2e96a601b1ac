#include "scanner/shell/command.h"

#include "scanner/base/path.h"
#include "scanner/text/secret.h"

#define PROGRAM_NAME_MAX 40

/* A program that runs another. */
struct wrapper {
	const char *names;
	const char *flags, *valued; /* the options that may be skipped */
	size_t operands;	    /* how many come before the other program */
};

static const struct wrapper wrappers[] = {
	{ "sudo doas", "-E -H -n -S", "-u -g -p", 0 },
	{ "env", "-i -", "-u", 0 },
	{ "command builtin exec nohup time", "-p", "", 0 },
	{ "nice", "", "-n", 0 },
	{ "stdbuf", "-oL -eL -o0 -e0 -i0", "-o -e -i", 0 },
	{ "timeout", "--foreground --preserve-status", "-s -k", 1 },
};

void command_release(struct shell_command *c)
{
	strings_release(&c->argv);
	buf_release(&c->document);
	flow_release(&c->in);
	flow_release(&c->spliced);
	flow_release(&c->out);
	free(c->options.v);
	free(c->operands.v);
}

/* The index of the program that argument `i` runs, or 0 if that is unclear. */
static size_t wrapped_index(const struct strings *argv, size_t i)
{
	const struct wrapper *w = NULL;

	for (size_t k = 0; k < LEN(wrappers); k++)
		if (str_in(path_base(argv->v[i]), wrappers[k].names))
			w = &wrappers[k];
	if (!w)
		return 0;
	for (i++; i < argv->n; i++) {
		const char *arg = argv->v[i];

		if (str_in(arg, w->valued))
			i++;
		else if (arg[0] != '-' && !strchr(arg, '='))
			break;
		else if (arg[0] == '-' && !str_in(arg, w->flags) &&
			 !str_eq(arg, "--"))
			return 0;
	}
	return i + w->operands < argv->n ? i + w->operands : 0;
}

static size_t program_index(const struct strings *argv)
{
	size_t i = 0, next;

	while (i < argv->n && (next = wrapped_index(argv, i)))
		i = next;
	return i;
}

const char *command_program(const struct shell_command *c)
{
	return c->argv.v[program_index(&c->argv)];
}

/* The name is stored, so it must not be a stray piece of the command. */
const char *command_name(const struct shell_command *c)
{
	const char *word, *name;
	size_t n;

	if (!c->argv.n)
		return NULL;
	word = command_program(c);
	name = path_base(word);
	n = span_word(span_of(name), "._+-:[").n;
	if (!n || name[n] || n > PROGRAM_NAME_MAX || word[0] == '-' ||
	    strpbrk(word, "=\n") || span_has(span_of(word), " -") ||
	    secret_shaped(span_of(name), SECRET_MIN))
		return "shell";
	return name;
}

const char *command_script(const struct shell_command *c)
{
	const char *name = command_name(c);
	size_t i = program_index(&c->argv) + 1;
	bool given = false;

	if (str_eq(name, "eval"))
		return i + 1 == c->argv.n ? c->argv.v[i] : NULL;
	if (!str_in(name, "sh bash dash zsh ksh"))
		return NULL;
	for (; i < c->argv.n && is_one_of(c->argv.v[i][0], "-+"); i++) {
		const char *arg = c->argv.v[i];

		if (arg[1] == '-')
			continue;
		given = given || strchr(arg, 'c');
		i += strpbrk(arg, "oO") != NULL;
	}
	if (i < c->argv.n)
		return given ? c->argv.v[i] : NULL;
	return c->document.p;
}

/* Parses a --name option. Returns how many following arguments it used. */
static size_t parse_long(struct shell_command *c, const char *arg,
			 const char *next, const struct option_syntax *syntax)
{
	struct option o = { { arg, strcspn(arg, "=") }, NULL };
	size_t used = 0;

	if (arg[o.name.n]) {
		o.value = arg + o.name.n + 1;
	} else if (span_in(o.name, syntax->paired)) {
		used = 2;
	} else if (span_in(o.name, syntax->valued)) {
		used = 1;
	} else if (syntax->flags && !span_in(o.name, syntax->flags) &&
		   !span_starts(o.name, "no-") && *next && *next != '-') {
		used = 1;
		c->unsure = true;
	}
	if (used)
		o.value = next;
	PUSH(c->options, o);
	return used;
}

/* Parses a word of one-letter options. Returns 1 if it used `next`, or 0. */
static size_t parse_short(struct shell_command *c, const char *arg,
			  const char *next, const struct option_syntax *syntax)
{
	struct option o = { 0 };

	/* No program has more letters than this to put in one word. */
	for (size_t i = 0; i < 64 && arg[i] && !o.value; i++) {
		o.name = (struct span){ arg + i, 1 };
		if (span_in(o.name, syntax->suffixed))
			o.value = arg + i + 1;
		else if (span_in(o.name, syntax->valued))
			o.value = arg[i + 1] ? arg + i + 1 : next;
		PUSH(c->options, o);
	}
	return o.value == next;
}

void command_parse(struct shell_command *c, const struct option_syntax *syntax)
{
	const struct strings *argv = &c->argv;
	bool ended = false;

	c->name = command_name(c);
	for (size_t i = program_index(argv) + 1; i < argv->n; i++) {
		const char *arg = argv->v[i];
		const char *next = i + 1 < argv->n ? argv->v[i + 1] : "";

		if (ended || arg[0] != '-' || !arg[1])
			PUSH(c->operands, arg);
		else if (str_eq(arg, "--"))
			ended = true;
		else if (arg[1] == '-')
			i += parse_long(c, arg + 2, next, syntax);
		else
			i += parse_short(c, arg + 1, next, syntax);
	}
}

const char *command_option(const struct shell_command *c, const char *names)
{
	EACH (o, c->options)
		if (span_in(o->name, names))
			return o->value ? o->value : "";
	return NULL;
}

void command_as_source(const struct shell_command *c, struct inputs *list)
{
	inputs_add(list, SOURCE_TOOL, c->name);
}
