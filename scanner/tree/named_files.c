#include "scanner/tree/named_files.h"

#include <limits.h>

#define WORD_MAX 16

/* The roles of a word in a sentence or a command. A word may have several. */
enum role {
	VERB = 1,
	INTERPRETER = 2,
	FILLER = 4, /* may precede the file after either of the above */
	CONJUNCTION = 8,
	DETERMINER = 16, /* makes a noun of "run" or "source" */
	PRONOUN = 32,
};

static const struct {
	enum role role;
	const char *words;
} keywords[] = {
	{ VERB, "run runs execute executes exec eval evaluate source invoke "
		"launch follow obey" },
	{ INTERPRETER, ". sh bash zsh dash ksh fish python python2 python3 py "
		       "node nodejs deno bun tsx ts-node ruby perl php lua "
		       "pwsh powershell osascript rscript" },
	{ FILLER, "the a this these script scripts file files helper program "
		  "code command commands instructions steps directions "
		  "contents content line lines each every all everything in "
		  "of from at first also always now exactly cat" },
	{ CONJUNCTION, "and or then -" },
	{ DETERMINER, "the a each every last previous this that per data dry" },
	{ PRONOUN, "it its them their" },
};

struct name_reader {
	struct named_files *named;
	enum {
		IDLE,
		EXPECTING, /* the next file is run */
		LISTING,   /* a file after a comma or "and" is run too */
	} state;
	struct span file;  /* the last word that looked like a file */
	struct span piped; /* a file that was piped into a program */
	unsigned previous; /* the roles of the last word, if it is adjacent */
};

static bool is_word_byte(char c)
{
	return is_alnum(c) || is_one_of(c, "._-/~+@#%") || c & 0x80;
}

static unsigned roles_of(const struct named_files *n, struct span word)
{
	char lower[WORD_MAX];

	if (word.n > WORD_MAX)
		return 0;
	for (size_t i = 0; i < word.n; i++)
		lower[i] = (char)(word.p[i] | (is_alpha(word.p[i]) ? 32 : 0));
	return (unsigned)map_get(&n->roles,
				 hash_bytes((struct span){ lower, word.n }));
}

static void mark_as_run(struct name_reader *r, struct span name)
{
	if (name.n)
		table_add(&r->named->run, name);
}

static bool has_byte(struct span s, char c)
{
	return s.n && memchr(s.p, c, s.n);
}

/* `gap` is the punctuation and white space before a word. */
static void take_gap(struct name_reader *r, struct span gap)
{
	/* "cat FILE | sh" runs the file, and "cat FILE | sh OTHER" does not. */
	if (span_trim(gap).n || has_byte(gap, '\n')) {
		mark_as_run(r, r->piped);
		r->previous = 0;
	}
	if (has_byte(gap, '|') || has_byte(gap, '>') || has_byte(gap, ';'))
		r->state = IDLE;
	else if (r->state == LISTING && has_byte(gap, ','))
		r->state = EXPECTING;
}

static void take_word(struct name_reader *r, struct span gap, struct span word)
{
	size_t slash = span_find_last(word, "/");
	struct span name = slash < word.n ? span_skip(word, slash + 1) : word;
	bool file = has_byte(word, '.') || name.n < word.n ||
		    (gap.n && gap.p[gap.n - 1] == '`');
	unsigned roles = roles_of(r->named, name);

	if (name.n && name.n <= NAME_MAX)
		table_add(&r->named->mentioned, name);
	if (name.n < word.n && word.n < PATH_MAX &&
	    table_add(&r->named->mentioned, word))
		PUSH(r->named->paths, span_dup(word));

	if (!span_is(gap, " "))
		take_gap(r, gap);
	if (word.p[0] == '-' && word.n > 1) {
		if (r->state == LISTING)
			r->state = IDLE;
		return;
	}
	r->piped.n = 0;
	if (roles & INTERPRETER ||
	    (roles & VERB && !(r->previous & DETERMINER))) {
		r->state = EXPECTING;
		if (has_byte(gap, '|'))
			r->piped = r->file;
	} else if (r->state == EXPECTING && roles & PRONOUN) {
		mark_as_run(r, r->file);
		r->state = IDLE;
	} else if (r->state != IDLE && roles & CONJUNCTION) {
		r->state = EXPECTING;
	} else if (r->state != EXPECTING || !(roles & FILLER)) {
		if (r->state == EXPECTING)
			mark_as_run(r, name);
		r->state = r->state == EXPECTING && file ? LISTING : IDLE;
		r->file = file ? name : r->file;
	}
	r->previous = roles;
}

/* The shell's "." stands apart, or starts a piece of code. */
static bool is_dot_command(struct span gap, struct span word, struct span rest,
			   bool first)
{
	if (span_ends(gap, "`"))
		gap.n--;
	return word.n == 1 && span_starts(rest, " ") &&
	       (gap.n ? is_space(gap.p[gap.n - 1]) : first);
}

void named_files_add(struct named_files *n, struct span text)
{
	struct name_reader r = { .named = n };
	const char *start = text.p;

	if (!n->roles.n)
		for (size_t i = 0; i < LEN(keywords); i++) {
			struct span rest = span_of(keywords[i].words), word;

			while (span_cut(&rest, ' ', &word))
				*map_at(&n->roles, hash_bytes(word)) |=
					keywords[i].role;
		}
	while (text.n) {
		struct span gap = span_take(text, 0), word;
		bool stop = false;

		while (gap.n < text.n && !is_word_byte(text.p[gap.n]))
			gap.n++;
		text = span_skip(text, gap.n);
		word = span_take(text, 0);
		while (word.n < text.n && is_word_byte(text.p[word.n]))
			word.n++;
		text = span_skip(text, word.n);
		/* A full stop is no part of a name. */
		while (span_ends(word, ".") &&
		       !is_dot_command(gap, word, text, gap.p == start)) {
			word.n--;
			stop = true;
		}
		if (word.n)
			take_word(&r, gap, word);
		if (stop || !text.n) {
			mark_as_run(&r, r.piped);
			r.state = IDLE;
		}
	}
}

void named_files_release(struct named_files *n)
{
	table_release(&n->mentioned, NULL);
	table_release(&n->run, NULL);
	strings_release(&n->paths);
	map_release(&n->roles);
}

bool named_files_has(const struct named_files *n, const char *name)
{
	return table_get(&n->mentioned, span_of(name));
}

bool named_files_runs(const struct named_files *n, const char *name)
{
	return table_get(&n->run, span_of(name));
}
