#include "scanner/tree/named.h"

#include <limits.h>

#define VERBS                                                         \
	"run runs execute executes exec eval evaluate source invoke " \
	"launch follow obey"
#define INTERPRETERS                                                        \
	"sh bash zsh dash ksh fish python python2 python3 py node nodejs "  \
	"deno bun tsx ts-node ruby perl php lua pwsh powershell osascript " \
	"rscript"

/* These may stand between such a word and the file. */
#define FILLERS                                                            \
	"the a this these script scripts file files helper program code "  \
	"command commands instructions steps directions contents content " \
	"line lines each every all everything in of from at first also "   \
	"always now exactly cat"
#define CONJUNCTIONS "and or then"

/* After one of these, "run" or "source" is a noun. */
#define DETERMINERS "the a each every last previous this that per data dry"
#define PRONOUNS "it its them their"

#define WORD_MAX 16

struct reader {
	struct named *named;
	enum {
		IDLE,
		EXPECTING, /* the next file is run */
		LISTING,   /* and so is another, after a comma or "and" */
	} state;
	struct span file;	 /* the last word that looked like one */
	struct span piped;	 /* the same, before a pipe into a program */
	char previous[WORD_MAX]; /* the last word, if it is adjacent */
};

static bool is_word_byte(char c)
{
	return is_alnum(c) || is_one_of(c, "._-/~+@#%") || c & 0x80;
}

static struct span last_component(struct span word)
{
	size_t slash = span_find_last(word, "/");

	return slash < word.n ? span_skip(word, slash + 1) : word;
}

/* The word in lower case, or nothing if it is too long for a keyword. */
static void fold(char lower[WORD_MAX], struct span word)
{
	size_t n = word.n < WORD_MAX ? word.n : 0;

	for (size_t i = 0; i < n; i++)
		lower[i] = (char)(word.p[i] | (is_alpha(word.p[i]) ? 32 : 0));
	lower[n] = '\0';
}

static void mark(struct reader *r, struct span name)
{
	if (name.n)
		table_add(&r->named->run, name);
}

/* `gap` is the punctuation and white space before the word. */
static void take_gap(struct reader *r, struct span gap, bool piped)
{
	bool apart = span_trim(gap).n || span_has(gap, "\n");

	/* "cat FILE | sh" runs the file, and "cat FILE | sh OTHER" does not. */
	if (apart)
		mark(r, r->piped);
	if (piped || span_has(gap, ">") || span_has(gap, ";"))
		r->state = IDLE;
	else if (r->state == LISTING && span_has(gap, ","))
		r->state = EXPECTING;
	if (apart)
		r->previous[0] = '\0';
}

static void take_word(struct reader *r, struct span gap, struct span word)
{
	struct span name = last_component(word);
	bool piped = span_has(gap, "|"), in_code = span_ends(gap, "`");
	bool file = span_has(word, ".") || span_has(word, "/") || in_code;
	char lower[WORD_MAX];

	take_gap(r, gap, piped);
	fold(lower, name);
	if (word.p[0] == '-' && word.n > 1) {
		if (r->state == LISTING)
			r->state = IDLE;
		return;
	}
	r->piped.n = 0;
	if (str_in(lower, INTERPRETERS " .") ||
	    (str_in(lower, VERBS) && !str_in(r->previous, DETERMINERS))) {
		r->state = EXPECTING;
		r->piped = piped ? r->file : r->piped;
	} else if (r->state == EXPECTING && str_in(lower, PRONOUNS)) {
		mark(r, r->file);
		r->state = IDLE;
	} else if (r->state != IDLE && str_in(lower, CONJUNCTIONS " -")) {
		r->state = EXPECTING;
	} else if (r->state != EXPECTING || !str_in(lower, FILLERS)) {
		if (r->state == EXPECTING)
			mark(r, name);
		r->state = r->state == EXPECTING && file ? LISTING : IDLE;
		r->file = file ? name : r->file;
	}
	memcpy(r->previous, lower, sizeof(lower));
}

static void mention(struct named *n, struct span word)
{
	struct span name = last_component(word);

	if (name.n && name.n <= NAME_MAX)
		table_add(&n->mentioned, name);
	if (name.n < word.n && word.n < PATH_MAX &&
	    table_add(&n->mentioned, word))
		PUSH(n->paths, span_dup(word));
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

void named_add(struct named *n, struct span text)
{
	struct reader r = { .named = n };
	const char *start = text.p;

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
		if (word.n) {
			mention(n, word);
			take_word(&r, gap, word);
		}
		if (stop || !text.n) {
			mark(&r, r.piped);
			r.state = IDLE;
		}
	}
}

void named_release(struct named *n)
{
	table_release(&n->mentioned, NULL);
	table_release(&n->run, NULL);
	strings_release(&n->paths);
}

bool named_mentions(const struct named *n, const char *name)
{
	return table_get(&n->mentioned, span_of(name));
}

bool named_runs(const struct named *n, const char *name)
{
	return table_get(&n->run, span_of(name));
}
