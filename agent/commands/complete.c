/*
 * What the shells' completions ask. What fits a place follows from its name in
 * the help: SKILL, SOURCE, HARNESS, RULE, FILE, DIR, or choices such as a|b.
 */
#include <signal.h>
#include <unistd.h>

#include "agent/cli/table.h"
#include "agent/store/version.h"
#include "scanner/base/error.h"
#include "scanner/base/utf8.h"
#include "scanner/harness/profile.h"
#include "scanner/rule/rulebook.h"

#define PATIENCE_SECONDS 2
#define VERSIONS_MAX 200

struct completion {
	struct invocation *in;
	struct span lead;  /* "--flag=", if the word starts so */
	const char *typed; /* the rest of the word */
	struct buf lines;
	bool files;
};

/* A word that a terminal would obey is left out, and is typed as a path. */
static void offer(struct completion *k, struct span word, const char *help)
{
	struct buf shown = { 0 };

	utf8_escape(&shown, word);
	if (span_starts(word, k->typed) && span_eq(word, buf_span(&shown)) &&
	    !span_has(word, "\t")) {
		buf_add(&k->lines, k->lead);
		buf_addf(&k->lines, "%s%s%s\n", buf_str(&shown),
			 *help ? "\t" : "", help);
	}
	buf_release(&shown);
}

static void offer_commands(struct completion *k)
{
	for (const struct command_group *g = command_groups; g->title; g++)
		for (const struct command *const *c = g->commands; *c; c++)
			offer(k, span_of((*c)->name), (*c)->summary);
}

static void offer_flags(struct completion *k, const struct command *c)
{
	for (int i = 0; i < FLAGS_ALL; i++) {
		const struct flag *f = flag_at(c, i);
		char *word = f ? xformat("--%s", f->name) : NULL;

		if (f)
			offer(k, span_of(word), f->help);
		free(word);
	}
}

static void offer_versions(struct completion *k, struct store *s,
			   const char *name)
{
	struct versions all = { 0 };
	int64_t latest = 0;

	versions_named(s, name, &all);
	EACH (v, all)
		latest = MAX(latest, v->number);
	for (int64_t n = latest; n > MAX(latest - VERSIONS_MAX, 0); n--) {
		char *word = xformat("%s@%lld", name, (long long)n);

		offer(k, span_of(word), "");
		free(word);
	}
	versions_release(&all);
}

static void add_name(void *context, struct span name, int64_t skill)
{
	struct strings *names = context;

	(void)skill;
	if (!names->n || !span_is(name, names->v[names->n - 1]))
		PUSH(*names, span_dup(name));
}

/* From the record as it stands: the watcher is not asked. */
static void offer_skills(struct completion *k, bool numbered)
{
	struct store *s = store_open_reader(k->in->settings.state_dir);
	struct span typed = span_of(k->typed);
	struct span stem = span_take(typed, span_find_last(typed, "@"));
	struct strings names = { 0 };

	if (s)
		versions_names(s, add_name, &names);
	EACH (name, names) {
		/* It would be taken for a flag. */
		if (**name == '-' && *k->typed != '-')
			continue;
		offer(k, span_of(*name), "");
		if (numbered && stem.n < typed.n && span_is(stem, *name))
			offer_versions(k, s, *name);
	}
	k->files = !k->lines.n;
	strings_release(&names);
	store_close(s);
}

static void offer_harnesses(struct completion *k)
{
	struct profiles all;

	profiles_load(&all, k->in->settings.rules_dir);
	EACH (p, all)
		offer(k, span_of(p->name), "");
	profiles_release(&all);
}

static void offer_rules(struct completion *k)
{
	struct rulebook book;

	rulebook_load(&book, k->in->settings.rules_dir);
	EACH (r, book.rules)
		offer(k, span_of(r->name), "");
	rulebook_release(&book);
}

static void offer_for(struct completion *k, struct span place)
{
	struct span choice;

	if (span_has(place, "SKILL") || span_has(place, "SOURCE"))
		offer_skills(k, !span_is(place, "SKILL"));
	else if (span_is(place, "HARNESS"))
		offer_harnesses(k);
	else if (span_is(place, "RULE"))
		offer_rules(k);
	else if (span_has(place, "FILE") || span_has(place, "DIR") ||
		 span_is(place, "KEY"))
		k->files = true;
	else if (span_has(place, "|"))
		while (span_cut(&place, '|', &choice))
			offer(k, choice, "");
}

/* The name of the value that this flag takes, or NULL. */
static const char *value_of(const struct command *c, struct span word)
{
	for (int i = 0; i < FLAGS_ALL; i++) {
		const struct flag *f = flag_at(c, i);

		if (f && (span_starts(word, "--")
				  ? span_is(span_skip(word, 2), f->name)
				  : word.n == 2 && word.p[1] == f->letter))
			return f->value;
	}
	return NULL;
}

static struct span operand_at(const struct command *c, size_t index)
{
	struct span rest = span_of(c->operands), name;

	while (span_cut(&rest, ' ', &name))
		if (!index-- || span_has(name, "..."))
			return name;
	return span_of("");
}

/* `words` are those between the command and the one being typed. */
static void offer_in(struct completion *k, const struct command *c,
		     char **words, size_t count)
{
	struct span typed = span_of(k->typed);
	size_t operands = 0, equals = span_find(typed, "=");
	const char *value = NULL;
	bool flags = true;

	for (size_t i = 0; i < count; i++)
		if (value)
			value = NULL;
		else if (!flags || words[i][0] != '-' || !words[i][1])
			operands++;
		else if (str_eq(words[i], "--"))
			flags = false;
		else
			value = value_of(c, span_of(words[i]));
	if (value) {
		offer_for(k, span_of(value));
	} else if (flags && span_starts(typed, "--") && equals < typed.n) {
		k->lead = span_take(typed, equals + 1);
		k->typed += k->lead.n;
		offer_for(k, span_of(value_of(c, span_take(typed, equals))));
	} else if (flags && (*k->typed == '-' || operands >= c->max)) {
		offer_flags(k, c);
	} else {
		offer_for(k, operand_at(c, operands));
	}
}

static void offer_all(struct completion *k, char **words, size_t count)
{
	const struct command *c = count ? command_find(words[0]) : NULL;

	if (!count && *k->typed == '-') {
		offer(k, span_of("--help"), "list the commands");
		offer(k, span_of("--version"), "print the version");
	} else if (!count || (count == 1 && str_eq(words[0], "help"))) {
		offer_commands(k);
	} else if (c) {
		offer_in(k, c, words + 1, count - 1);
	}
}

static void give_up(int signal)
{
	(void)signal;
	_exit(STATUS_BLIND);
}

static enum status run(struct invocation *in)
{
	struct completion k = { .in = in,
				.lead = span_of(""),
				.typed = in->operands[in->count - 1] };

	/* A locked store or a dead mount must not hold the prompt. */
	signal(SIGALRM, give_up);
	alarm(PATIENCE_SECONDS);
	settings_load(&in->settings);
	if (in->settings.rules_dir)
		offer_all(&k, in->operands, in->count - 1);
	alarm(0);
	error_clear();
	buf_adds(&in->out.text, k.files ? "files\n" : "words\n");
	buf_add(&in->out.text, buf_span(&k.lines));
	buf_release(&k.lines);
	return STATUS_FINE;
}

const struct command complete_command = {
	.name = "complete",
	.operands = "-- WORD...",
	.summary = "list the ways to finish a command line, for the shells",
	.min = 1,
	.max = SIZE_MAX,
	.run = run,
	.bare = true,
};
