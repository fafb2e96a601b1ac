/*
 * A regex becomes a tree of conditions: a sequence needs all of its parts, an
 * alternation any one, and a leaf a word. Equal conditions are kept once, since
 * regexes share much of their text. The words are kept in a trie, and each one
 * that a text has is counted towards the conditions above it.
 */
#include "scanner/text/regex_filter.h"

#include "scanner/base/table.h"
#include "scanner/base/utf8.h"

/* Only the start of a longer word is looked for. */
#define WORD_MAX 10
/* Stands for each byte of any other character. */
#define NOT_ASCII "\x7f"

/* A branch that starts so goes on from a match, and so cannot be the first. */
#define CONTINUES "\\G (?! ^ )"

/* The first two conditions. */
enum { ALWAYS, IMPOSSIBLE };

struct condition {
	uint64_t run; /* the run in which `met` was counted */
	uint32_t met, need;
	uint32_t above;	       /* the first edge to one that it is a part of */
	uint32_t parts, count; /* in the filter's `parts`, until it is linked */
	uint32_t id;	       /* of the regex, from 1, at a root */
};

struct condition_edge {
	uint32_t to, next;
};

struct trie_node {
	uint32_t child, sibling;
	uint32_t children; /* a bit for each one's byte, modulo 32 */
	char byte;
	/* The word's conditions: anywhere, and with no letter or digit before.
	 */
	uint32_t leaves[2];
};

struct regex_filter {
	VEC(struct condition) conditions;
	VEC(uint32_t) parts;
	struct map known; /* from a hash of its parts to a condition */
	/* The first element of each is unused. */
	VEC(struct condition_edge) edges;
	VEC(struct trie_node) trie;
	uint32_t roots[128][128]; /* by a word's first two bytes */
	uint64_t run;
};

struct regex_reader {
	struct regex_filter *filter;
	const char *p;
	VEC(uint32_t) stack; /* the parts of the conditions being read */
	bool bounded;	     /* a letter here would start a word */
	bool lost;	     /* it has met syntax that it does not know */
};

static unsigned char fold(char c)
{
	return c & 0x80 ? NOT_ASCII[0] : (unsigned char)(c | is_upper(c) << 5);
}

static uint32_t add_condition(struct regex_filter *f, uint32_t need)
{
	PUSH(f->conditions, (struct condition){ .need = need });
	return (uint32_t)f->conditions.n - 1;
}

static uint32_t add_node(struct regex_filter *f, char byte, uint32_t sibling)
{
	PUSH(f->trie, (struct trie_node){ .byte = byte, .sibling = sibling });
	return (uint32_t)f->trie.n - 1;
}

static uint32_t child_of(const struct regex_filter *f, uint32_t node, char byte)
{
	if (!(f->trie.v[node].children >> byte % 32 & 1))
		return 0;
	node = f->trie.v[node].child;
	while (node && f->trie.v[node].byte != byte)
		node = f->trie.v[node].sibling;
	return node;
}

struct regex_word {
	char text[WORD_MAX + 1];
	size_t n;
	bool bounded; /* no letter or digit comes before it */
};

static uint32_t leaf_of(struct regex_filter *f, const struct regex_word *word)
{
	uint32_t *root = &f->roots[fold(word->text[0])][fold(word->text[1])];
	uint32_t node = *root ? *root : (*root = add_node(f, 0, 0));
	uint32_t *leaf;

	for (size_t i = 2; i < word->n; i++) {
		uint32_t child = child_of(f, node, word->text[i]);

		if (!child) {
			child = add_node(f, word->text[i],
					 f->trie.v[node].child);
			f->trie.v[node].child = child;
			f->trie.v[node].children |= 1U << word->text[i] % 32;
		}
		node = child;
	}
	leaf = &f->trie.v[node].leaves[word->bounded];
	return *leaf ? *leaf : (*leaf = add_condition(f, 1));
}

/* Pops the parts from `first` on, and gives the condition of all or any. */
static uint32_t combine(struct regex_reader *r, size_t first, bool all)
{
	struct regex_filter *f = r->filter;
	uint32_t count = (uint32_t)(r->stack.n - first), made;
	struct span key;
	uint64_t *known;

	if (count < 2)
		return count ? r->stack.v[--r->stack.n] : ALWAYS;
	PUSH(r->stack, all);
	key.p = (const char *)&r->stack.v[first];
	key.n = (count + 1) * sizeof(*r->stack.v);
	known = map_at(&f->known, hash_bytes(key));
	r->stack.n = first;
	if (*known)
		return (uint32_t)*known;
	*known = made = add_condition(f, all ? count : 1);
	f->conditions.v[made].parts = (uint32_t)f->parts.n;
	f->conditions.v[made].count = count;
	for (size_t i = 0; i < count; i++)
		PUSH(f->parts, r->stack.v[first + i]);
	return made;
}

/* One byte is seldom worth looking for. */
static void end_word(struct regex_reader *r, struct regex_word *word)
{
	if (!word->n)
		return;
	if (word->n > 1 || is_one_of(word->text[0], "|$\\" NOT_ASCII))
		PUSH(r->stack, leaf_of(r->filter, word));
	*word = (struct regex_word){ 0 };
}

static void skip_blanks(struct regex_reader *r)
{
	while (is_space(*r->p) || *r->p == '#')
		r->p += *r->p == '#' ? strcspn(r->p, "\n") : 1;
}

static void skip_past(struct regex_reader *r, const char *end)
{
	r->p += strcspn(r->p, end);
	r->p += *r->p != 0;
}

/* Returns the byte that the escape stands for, or 0 for anything else. */
static char read_escape(struct regex_reader *r)
{
	char c = *r->p;

	r->p += c != 0;
	r->lost |= is_one_of(c, "cgkoNQE");
	if (is_one_of(c, "xpP") && *r->p == '{')
		skip_past(r, "}");
	else if (is_one_of(c, "pP"))
		r->p += *r->p != 0;
	else if (c == 'x' || is_digit(c))
		while (hex_value(*r->p) >= 0)
			r->p++;
	return (char)(is_alnum(c) ? 0 : c);
}

static void skip_class(struct regex_reader *r)
{
	r->p += *r->p == '^';
	r->p += *r->p == ']';
	while (*r->p && *r->p != ']') {
		char c = *r->p++;

		if (c == '\\')
			read_escape(r);
		r->lost |= c == '[' && *r->p == ':' &&
			   (is_lower(r->p[1]) || r->p[1] == '^');
	}
	r->p += *r->p != 0;
}

enum repeat { ONCE, REPEATED, OPTIONAL };

static enum repeat read_quantifier(struct regex_reader *r)
{
	enum repeat repeat;

	skip_blanks(r);
	if (*r->p == '{' && r->p[1 + strspn(r->p + 1, "0123456789, ")] == '}') {
		repeat = is_one_of(r->p[1], "123456789") ? REPEATED : OPTIONAL;
		skip_past(r, "}");
	} else if (*r->p == '?' || *r->p == '*' || *r->p == '+') {
		repeat = *r->p++ == '+' ? REPEATED : OPTIONAL;
	} else {
		return ONCE;
	}
	skip_blanks(r);
	r->p += is_one_of(*r->p, "?+");
	skip_blanks(r);
	return repeat;
}

static uint32_t read_alternatives(struct regex_reader *r);

/* Is this the rest of a look-behind such as (?<! [\w-] )? */
static bool bars_letters(const char *p)
{
	struct span rest = { p, strcspn(p, "]") };

	return span_starts(rest, "! [\\w") && !strncmp(p + rest.n, "] )", 3);
}

static uint32_t read_group(struct regex_reader *r)
{
	bool negative = false, looks = false, bounded = r->bounded;
	uint32_t inside;

	r->lost |= *r->p == '*';
	if (*r->p == '?') {
		r->p += 1 + strspn(r->p + 1, "ims-");
		if (*r->p == '<' && is_one_of(r->p[1], "=!")) {
			r->bounded = false;
			r->p++;
			bounded |= bars_letters(r->p);
		}
		negative = *r->p == '!';
		looks = is_one_of(*r->p, "=!)");
		if (*r->p == '<')
			skip_past(r, ">");
		else if (is_one_of(*r->p, ":=!>|"))
			r->p++;
		else if (*r->p != ')')
			r->lost = true;
	}
	inside = read_alternatives(r);
	r->p += *r->p != 0;
	r->bounded = looks && bounded;
	return negative ? ALWAYS : inside;
}

/* Returns the byte that the atom stands for, or else 0. */
static char read_atom(struct regex_reader *r, uint32_t *group)
{
	char c = *r->p++;

	if (c == '(') {
		*group = read_group(r);
		return 0;
	}
	r->bounded = c == '\\' && is_one_of(*r->p, "bs");
	if (c == '[')
		skip_class(r);
	if (c == '\\')
		c = read_escape(r);
	else if (!is_alnum(c) && is_one_of(c, "[.^$"))
		c = 0;
	while (c & 0x80 && utf8_continues(*r->p))
		r->p++;
	return c;
}

static uint32_t read_sequence(struct regex_reader *r)
{
	size_t first = r->stack.n;
	struct regex_word word = { 0 };

	skip_blanks(r);
	if (*r->p == '\\' && !strncmp(r->p, CONTINUES, strlen(CONTINUES)))
		PUSH(r->stack, IMPOSSIBLE);
	while (*r->p && *r->p != '|' && *r->p != ')' && !r->lost) {
		uint32_t group = ALWAYS;
		bool bounded = r->bounded;
		char c = read_atom(r, &group);
		enum repeat repeat = read_quantifier(r);

		if (repeat == OPTIONAL) {
			r->bounded &= bounded;
			c = 0;
		} else if (group != ALWAYS) {
			PUSH(r->stack, group);
		}
		if (!word.n)
			word.bounded = bounded && is_alnum(c);
		if (c && word.n < WORD_MAX)
			word.text[word.n++] = (char)fold(c);
		if (!c || c & 0x80 || repeat == REPEATED)
			end_word(r, &word);
	}
	end_word(r, &word);
	return combine(r, first, true);
}

static uint32_t read_alternatives(struct regex_reader *r)
{
	bool always = false, bounded = r->bounded;
	size_t first = r->stack.n;

	for (;; r->p++, r->bounded = bounded) {
		uint32_t branch = read_sequence(r);

		always |= branch == ALWAYS;
		PUSH(r->stack, branch);
		if (*r->p != '|' || r->lost)
			break;
	}
	if (always)
		r->stack.n = first;
	return combine(r, first, false);
}

/* Only what some regex needs is linked, and so ever counted. */
static void link_part(struct regex_filter *f, uint32_t part, uint32_t whole)
{
	struct condition *c = &f->conditions.v[part];

	PUSH(f->edges, (struct condition_edge){ whole, c->above });
	c->above = (uint32_t)f->edges.n - 1;
	while (c->count)
		link_part(f, f->parts.v[c->parts + --c->count], part);
}

struct regex_filter *regex_filter_new(void)
{
	struct regex_filter *f = xcalloc(1, sizeof(*f));

	add_condition(f, 0);
	add_condition(f, 1);
	PUSH(f->edges, (struct condition_edge){ 0 });
	add_node(f, 0, 0);
	return f;
}

void regex_filter_free(struct regex_filter *f)
{
	if (!f)
		return;
	free(f->conditions.v);
	free(f->parts.v);
	map_release(&f->known);
	free(f->edges.v);
	free(f->trie.v);
	free(f);
}

bool regex_filter_add(struct regex_filter *f, const char *regex, size_t id)
{
	struct regex_reader r = { .filter = f, .p = regex };
	uint32_t needed = read_alternatives(&r), root;

	free(r.stack.v);
	if (needed == ALWAYS || r.lost || *r.p)
		return false;
	root = add_condition(f, 1);
	f->conditions.v[root].id = (uint32_t)id + 1;
	link_part(f, needed, root);
	return true;
}

struct filter_run {
	struct regex_filter *filter;
	void (*fn)(void *context, size_t id);
	void *context;
};

/* Counts a condition that has just been met towards those above it. */
static void meet(const struct filter_run *run, const struct condition *part)
{
	const struct regex_filter *f = run->filter;

	if (part->id)
		run->fn(run->context, part->id - 1);
	for (uint32_t e = part->above; e; e = f->edges.v[e].next) {
		struct condition *c = &f->conditions.v[f->edges.v[e].to];

		c->met = c->run == f->run ? c->met + 1 : 1;
		c->run = f->run;
		if (c->met == c->need)
			meet(run, c);
	}
}

static inline void meet_word(const struct filter_run *run, uint32_t leaf)
{
	struct condition *c = &run->filter->conditions.v[leaf];

	if (leaf && c->run != run->filter->run) {
		c->run = run->filter->run;
		meet(run, c);
	}
}

void regex_filter_run(struct regex_filter *f, struct span text,
		      void (*fn)(void *context, size_t id), void *context)
{
	unsigned char next = text.n ? fold(text.p[0]) : 0, first = ' ';
	const struct filter_run run = { f, fn, context };

	f->run++;
	for (size_t i = 1; i <= text.n; i++) {
		bool bounded = !is_alnum(first);
		uint32_t node;

		first = next;
		next = i < text.n ? fold(text.p[i]) : 0;
		if (f->roots[first][0])
			meet_word(&run,
				  f->trie.v[f->roots[first][0]].leaves[0]);
		node = f->roots[first][next];
		for (size_t k = i + 1; node; k++) {
			meet_word(&run, f->trie.v[node].leaves[0]);
			if (bounded)
				meet_word(&run, f->trie.v[node].leaves[1]);
			node = k < text.n ? child_of(f, node,
						     (char)fold(text.p[k]))
					  : 0;
		}
	}
}
