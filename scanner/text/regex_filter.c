/*
 * A regex becomes a tree of conditions: a sequence needs all of its parts, an
 * alternation any one, and a leaf a word. The words are kept in a trie, and
 * each one that a text has is counted towards the conditions above it.
 */
#include "scanner/text/regex_filter.h"

#include "scanner/base/utf8.h"

/* Only the start of a longer word is looked for. */
#define WORD_MAX 10
/* As a condition: there is none. */
#define ALWAYS 0
/* Stands for each byte of any other character. */
#define NOT_ASCII "\x7f"

struct condition {
	uint32_t parent, need;
	size_t id; /* of the regex, at the root */
	char word[WORD_MAX + 1];
	bool bounded;  /* no letter or digit comes before the word */
	uint32_t next; /* the next leaf with the same word */
	uint32_t met;
	uint64_t run; /* the run in which `met` was counted */
};

struct trie_node {
	uint32_t child, sibling;
	char byte;
	/* Both by whether the leaves are bounded. */
	uint32_t leaves[2];
	uint64_t run[2]; /* the last run that counted them */
};

struct regex_filter {
	/* The first element of each is unused. */
	VEC(struct condition) conditions;
	VEC(struct trie_node) trie;
	uint32_t roots[128][128]; /* by a word's first two bytes */
	uint64_t run;
};

struct regex_reader {
	struct regex_filter *filter;
	const char *p;
	bool bounded; /* a letter here would start a word */
	bool lost;    /* it has met syntax that it does not know */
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

static void require(struct regex_filter *f, uint32_t all, uint32_t part)
{
	if (part == ALWAYS)
		return;
	f->conditions.v[part].parent = all;
	f->conditions.v[all].need++;
}

struct regex_word {
	char text[WORD_MAX + 1];
	size_t n;
	bool bounded;
};

/* One byte is seldom worth looking for. */
static void end_word(struct regex_filter *f, uint32_t all,
		     struct regex_word *word)
{
	if (word->n > 1 || is_one_of(word->text[0], "|$\\" NOT_ASCII)) {
		uint32_t leaf = add_condition(f, 1);

		memcpy(f->conditions.v[leaf].word, word->text,
		       sizeof(word->text));
		f->conditions.v[leaf].bounded = word->bounded;
		require(f, all, leaf);
	}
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
	} else if (is_one_of(*r->p, "?*+")) {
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
	else if (is_one_of(c, "[.^$"))
		c = 0;
	while (c & 0x80 && utf8_continues(*r->p))
		r->p++;
	return c;
}

static uint32_t read_sequence(struct regex_reader *r)
{
	struct regex_filter *f = r->filter;
	uint32_t all = add_condition(f, 0);
	struct regex_word word = { 0 };

	for (skip_blanks(r); *r->p && !is_one_of(*r->p, "|)") && !r->lost;) {
		size_t before = f->conditions.n;
		uint32_t group = ALWAYS;
		bool bounded = r->bounded;
		char c = read_atom(r, &group);
		enum repeat repeat = read_quantifier(r);

		if (repeat == OPTIONAL) {
			r->bounded &= bounded;
			group = ALWAYS;
			c = 0;
		}
		if (group == ALWAYS)
			f->conditions.n = before;
		require(f, all, group);
		if (!word.n)
			word.bounded = bounded && is_alnum(c);
		if (c && word.n < WORD_MAX)
			word.text[word.n++] = (char)fold(c);
		if (!c || c & 0x80 || repeat == REPEATED)
			end_word(f, all, &word);
	}
	end_word(f, all, &word);
	return f->conditions.v[all].need ? all : ALWAYS;
}

static uint32_t read_alternatives(struct regex_reader *r)
{
	uint32_t any = add_condition(r->filter, 1);
	bool always = false, bounded = r->bounded;

	for (;; r->p++, r->bounded = bounded) {
		uint32_t branch = read_sequence(r);

		always |= branch == ALWAYS;
		r->filter->conditions.v[branch].parent = any;
		if (*r->p != '|' || r->lost)
			return always ? ALWAYS : any;
	}
}

static uint32_t add_node(struct regex_filter *f, char byte, uint32_t sibling)
{
	PUSH(f->trie, (struct trie_node){ .byte = byte, .sibling = sibling });
	return (uint32_t)f->trie.n - 1;
}

static uint32_t child_of(const struct regex_filter *f, uint32_t node, char byte)
{
	node = f->trie.v[node].child;
	while (node && f->trie.v[node].byte != byte)
		node = f->trie.v[node].sibling;
	return node;
}

static void add_leaf(struct regex_filter *f, uint32_t leaf)
{
	const char *word = f->conditions.v[leaf].word;
	uint32_t *root = &f->roots[fold(word[0])][fold(word[1])];
	uint32_t node = *root ? *root : (*root = add_node(f, 0, 0));
	uint32_t *first;

	for (size_t i = 2; i < strlen(word); i++) {
		uint32_t child = child_of(f, node, word[i]);

		if (!child) {
			child = add_node(f, word[i], f->trie.v[node].child);
			f->trie.v[node].child = child;
		}
		node = child;
	}
	first = &f->trie.v[node].leaves[f->conditions.v[leaf].bounded];
	f->conditions.v[leaf].next = *first;
	*first = leaf;
}

struct regex_filter *regex_filter_new(void)
{
	struct regex_filter *f = xcalloc(1, sizeof(*f));

	add_condition(f, 0);
	add_node(f, 0, 0);
	return f;
}

void regex_filter_free(struct regex_filter *f)
{
	if (!f)
		return;
	free(f->conditions.v);
	free(f->trie.v);
	free(f);
}

bool regex_filter_add(struct regex_filter *f, const char *regex, size_t id)
{
	struct regex_reader r = { .filter = f, .p = regex };
	size_t before = f->conditions.n;
	uint32_t root = read_alternatives(&r);

	if (root == ALWAYS || r.lost || *r.p) {
		f->conditions.n = before;
		return false;
	}
	f->conditions.v[root].id = id;
	for (uint32_t i = root; i < f->conditions.n; i++)
		if (f->conditions.v[i].word[0])
			add_leaf(f, i);
	return true;
}

/* Counts a word's leaves towards the conditions above them. */
static void count_leaves(struct regex_filter *f, uint32_t leaf,
			 void (*fn)(void *context, size_t id), void *context)
{
	struct condition *all = f->conditions.v;

	for (; leaf; leaf = all[leaf].next)
		for (struct condition *c = &all[all[leaf].parent];;
		     c = &all[c->parent]) {
			c->met = c->run == f->run ? c->met + 1 : 1;
			c->run = f->run;
			if (c->met != c->need)
				break;
			if (!c->parent) {
				fn(context, c->id);
				break;
			}
		}
}

static inline void reach(struct regex_filter *f, uint32_t index, bool bounded,
			 void (*fn)(void *context, size_t id), void *context)
{
	struct trie_node *node = &f->trie.v[index];

	for (size_t i = 0; i <= bounded; i++)
		if (node->leaves[i] && node->run[i] != f->run) {
			node->run[i] = f->run;
			count_leaves(f, node->leaves[i], fn, context);
		}
}

void regex_filter_run(struct regex_filter *f, struct span text,
		      void (*fn)(void *context, size_t id), void *context)
{
	unsigned char next = text.n ? fold(text.p[0]) : 0, first = ' ';

	f->run++;
	for (size_t i = 1; i <= text.n; i++) {
		bool bounded = !is_alnum(first);
		uint32_t node;

		first = next;
		next = i < text.n ? fold(text.p[i]) : 0;
		if (f->roots[first][0])
			reach(f, f->roots[first][0], false, fn, context);
		node = f->roots[first][next];
		for (size_t k = i + 1; node; k++) {
			reach(f, node, bounded, fn, context);
			node = k < text.n ? child_of(f, node,
						     (char)fold(text.p[k]))
					  : 0;
		}
	}
}
