/*
 * Answers the shells' completion scripts. What fits an operand or a flag's
 * value follows from its name in the help: SKILL, PACK, SOURCE, HARNESS, RULE,
 * FILE, DIR, or choices such as a|b.
 */
#include <signal.h>
#include <unistd.h>

#include "agent/cli/command.h"
#include "agent/store/pack.h"
#include "scanner/base/utf8.h"
#include "scanner/git/layout.h"
#include "scanner/git/tips.h"
#include "scanner/harness/profile.h"
#include "scanner/rule/rulebook.h"

#define TIMEOUT_SECONDS 2
#define VERSIONS_MAX 200

struct completion {
	struct invocation *in;
	struct span lead;  /* "--flag=", if the word starts so */
	const char *typed; /* the rest of the word */
	struct buf lines;
	bool files;
};

/* Adds a word if it fits. A word with control characters is left out. */
static void offer(struct completion *c, struct span word, const char *help)
{
	struct buf shown = { 0 };

	utf8_escape(&shown, word);
	if (span_starts(word, c->typed) && span_eq(word, buf_span(&shown)) &&
	    !span_has(word, "\t")) {
		buf_add(&c->lines, c->lead);
		buf_addf(&c->lines, "%s%s%s\n", buf_str(&shown),
			 *help ? "\t" : "", help);
	}
	buf_release(&shown);
}

static void offer_versions(struct completion *c, struct store *s,
			   const char *name)
{
	struct versions all = { 0 };
	int64_t latest = 0;

	versions_named(s, name, &all);
	EACH (v, all)
		latest = MAX(latest, v->number);
	for (int64_t n = latest; n > MAX(latest - VERSIONS_MAX, 0); n--) {
		char *word = xformat("%s@%lld", name, (long long)n);

		offer(c, span_of(word), "");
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

static void offer_revisions(struct completion *c, struct store *s,
			    const struct pack *p, const char *name)
{
	struct packs revisions = { 0 };

	pack_revisions(s, p->install, &revisions);
	for (size_t i = revisions.n; i-- && revisions.n - i <= VERSIONS_MAX;) {
		const struct pack *r = &revisions.v[i];
		char *word = r->revision ? xformat("%s@%s", name, r->revision)
					 : xformat("%s@%lld", name,
						   (long long)r->number);

		offer(c, span_of(word), "");
		free(word);
	}
	packs_release(&revisions);
}

/* `offered` has the names of the skills, and gains those of the packs. */
static void offer_packs(struct completion *c, struct store *s,
			struct strings *offered, struct span revisions_of)
{
	struct packs all = { 0 };

	packs_latest(s, &all);
	EACH (p, all) {
		char *name = p->market && strings_has(offered, p->name)
				     ? xformat("%s@%s", p->name, p->market)
				     : xstrdup(p->name);

		if (p->members.n && *name != '-' &&
		    !strings_has(offered, name)) {
			strings_add(offered, name);
			offer(c, span_of(name), "pack");
			if (span_is(revisions_of, name))
				offer_revisions(c, s, p, name);
		}
		free(name);
	}
	packs_release(&all);
}

/* Reads the record as it stands, without waiting for the watcher. */
static void offer_skills(struct completion *c, struct span place)
{
	bool numbered = !span_is(place, "SKILL");
	struct store *s = store_open_reader(c->in->settings.state_dir);
	struct span typed = span_of(c->typed);
	struct span stem = span_take(typed, span_find_last(typed, "@"));
	struct strings names = { 0 };

	if (s)
		versions_names(s, add_name, &names);
	EACH (name, names) {
		/* Such a name would be taken for a flag. */
		if (**name == '-' && *c->typed != '-')
			continue;
		offer(c, span_of(*name), "");
		if (numbered && stem.n < typed.n && span_is(stem, *name))
			offer_versions(c, s, *name);
	}
	if (s && (span_has(place, "PACK") || span_has(place, "SOURCE")))
		offer_packs(c, s, &names,
			    span_has(place, "PACK") && stem.n < typed.n
				    ? stem
				    : span_of(""));
	c->files = !c->lines.n;
	strings_release(&names);
	store_close(s);
}

static void offer_branches(struct completion *c)
{
	char *cwd = getcwd(NULL, 0);
	struct git_layout l = { 0 };
	struct git_tips tips = { 0 };

	if (cwd && git_layout_around(cwd, &l)) {
		offer(c, span_of("HEAD"), "");
		free(git_tips_read(l.common, &tips));
	}
	EACH (tip, tips)
		if (tip->kind != GIT_TIP_STASH)
			offer(c, span_of(tip->name), "");
	git_tips_release(&tips);
	git_layout_release(&l);
	free(cwd);
}

static void offer_for(struct completion *c, struct span place)
{
	const char *rules_dir = c->in->settings.rules_dir;
	struct profiles profiles;
	struct rulebook book;
	struct span choice;

	if (span_has(place, "SKILL") || span_has(place, "SOURCE")) {
		offer_skills(c, place);
	} else if (span_is(place, "HARNESS")) {
		profiles_load(&profiles, rules_dir);
		EACH (p, profiles)
			offer(c, span_of(p->name), "");
		profiles_release(&profiles);
	} else if (span_is(place, "REF")) {
		offer_branches(c);
	} else if (span_is(place, "RULE")) {
		rulebook_load(&book, rules_dir);
		EACH (r, book.rules)
			offer(c, span_of(r->name), "");
		rulebook_release(&book);
	} else if (span_has(place, "FILE") || span_has(place, "DIR") ||
		   span_is(place, "KEY")) {
		c->files = true;
	} else if (span_has(place, "|")) {
		while (span_cut(&place, '|', &choice))
			offer(c, choice, "");
	}
}

/* The name of the value that this flag takes, or NULL. */
static const char *value_of(const struct command *cmd, struct span word)
{
	for (int i = 0; i < FLAGS_ALL; i++) {
		const struct flag *f = flag_at(cmd, i);

		if (f && (span_starts(word, "--")
				  ? span_is(span_skip(word, 2), f->name)
				  : word.n == 2 && word.p[1] == f->letter))
			return f->value;
	}
	return NULL;
}

static struct span operand_at(const struct command *cmd, size_t index)
{
	struct span rest = span_of(cmd->operands), name;

	while (span_cut(&rest, ' ', &name))
		if (!index-- || span_has(name, "..."))
			return name;
	return span_of("");
}

/* `words` are those between the command and the one being typed. */
static void offer_in(struct completion *c, const struct command *cmd,
		     char **words, size_t count)
{
	struct span typed = span_of(c->typed);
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
			value = value_of(cmd, span_of(words[i]));
	if (value) {
		offer_for(c, span_of(value));
	} else if (flags && span_starts(typed, "--") && equals < typed.n) {
		c->lead = span_take(typed, equals + 1);
		c->typed += c->lead.n;
		offer_for(c, span_of(value_of(cmd, span_take(typed, equals))));
	} else if (flags && (*c->typed == '-' || operands >= cmd->max)) {
		for (int i = 0; i < FLAGS_ALL; i++) {
			const struct flag *f = flag_at(cmd, i);
			char *word = f ? xformat("--%s", f->name) : NULL;

			if (f)
				offer(c, span_of(word), f->help);
			free(word);
		}
	} else {
		offer_for(c, operand_at(cmd, operands));
	}
}

static void offer_all(struct completion *c, char **words, size_t count)
{
	const struct command *cmd = count ? command_find(words[0]) : NULL;

	if (!count && *c->typed == '-') {
		offer(c, span_of("--help"), "list the commands");
		offer(c, span_of("--version"), "print the version");
	} else if (!count || (count == 1 && str_eq(words[0], "help"))) {
		for (const struct command_group *g = command_groups; g->title;
		     g++)
			for (const struct command *const *it = g->commands; *it;
			     it++)
				offer(c, span_of((*it)->name), (*it)->summary);
	} else if (cmd) {
		offer_in(c, cmd, words + 1, count - 1);
	}
}

static void give_up(int signal)
{
	(void)signal;
	_exit(STATUS_BLIND);
}

static enum status run(struct invocation *in)
{
	struct completion c = { .in = in,
				.lead = span_of(""),
				.typed = in->operands[in->count - 1] };

	/* A locked store or a dead mount must not hold the prompt. */
	signal(SIGALRM, give_up);
	alarm(TIMEOUT_SECONDS);
	settings_load(&in->settings);
	if (in->settings.rules_dir)
		offer_all(&c, in->operands, in->count - 1);
	alarm(0);
	error_clear();
	buf_adds(&in->out.text, c.files ? "files\n" : "words\n");
	buf_add(&in->out.text, buf_span(&c.lines));
	buf_release(&c.lines);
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
