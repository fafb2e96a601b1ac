#include "scanner/rule/statements.h"

#include "scanner/base/utf8.h"

/* Inputs are followed through at most this many statements. */
#define INPUTS_MAX 2000
/* For all of a file's hits, they may come to this, and so many times the file.
 */
#define ALLOWANCE_BASE (MIB / 4)
#define ALLOWANCE_FACTOR 8
/* What looking at a statement costs, beside its bytes. */
#define STATEMENT_COST 16

struct span skip_list_marks(struct span text)
{
	for (;;) {
		size_t n = 0;

		text = span_trim(text);
		while (n < text.n && is_digit(text.p[n]))
			n++;
		if (n + 1 >= text.n || !is_space(text.p[n + 1]) ||
		    !is_one_of(text.p[n], n ? ".)" : "-+*>"))
			return text;
		text = span_skip(text, n + 1);
	}
}

/* A row of a table ends in a bar too, and so does a key in YAML. */
static bool ends_in_pipe(struct span line)
{
	while (line.n && is_space(line.p[line.n - 1]))
		line.n--;
	if (!line.n || line.p[line.n - 1] != '|')
		return false;
	line = skip_list_marks(line);
	return line.p[0] != '|' && !span_ends(line, "||") &&
	       !span_ends(line, ": |");
}

/* Takes off the mark of a shell, or of PowerShell, that the line goes on. */
static bool goes_on(struct span *line)
{
	if (!line->n ||
	    (line->p[line->n - 1] != '\\' && !span_ends(*line, " `")))
		return ends_in_pipe(*line);
	line->n--;
	return true;
}

static struct span keep(struct statements *p, struct buf *text)
{
	size_t n = text->n;

	PUSH(p->copies, buf_detach(text));
	return (struct span){ p->copies.v[p->copies.n - 1], n };
}

void statements_init(struct statements *p, const struct lines *lines)
{
	*p = (struct statements){ 0 };
	for (uint32_t n = 0; n < lines->n;) {
		struct statement s = { .first = n + 1 };
		struct span line = line_text(lines->v[n]);
		struct buf text = { 0 };
		bool more;

		line = n++ ? line : utf8_skip_bom(line);
		more = goes_on(&line);
		s.text = line;
		if (more || utf8_valid_length(line) < line.n) {
			utf8_repair(&text, line);
			while (more && n < lines->n) {
				line = line_text(lines->v[n++]);
				more = goes_on(&line);
				utf8_repair(&text, line);
			}
			s.text = keep(p, &text);
		}
		s.last = n;
		PUSH(*p, s);
	}
}

void statements_init_binary(struct statements *p, struct span bytes)
{
	struct buf ascii = { 0 };
	struct span rest, line;

	*p = (struct statements){ 0 };
	for (size_t i = 0; i < bytes.n; i++) {
		char c = bytes.p[i];

		if ((c >= ' ' && c <= '~') || c == '\n')
			buf_addc(&ascii, c);
		else if (c)
			buf_addc(&ascii, is_space(c) ? ' ' : '?');
	}
	for (rest = keep(p, &ascii); span_cut(&rest, '\n', &line);)
		PUSH(*p, (struct statement){ .text = line });
}

static void free_set(void *set)
{
	free(((struct line_set *)set)->v);
	free(set);
}

void line_sets_release(struct table *sets)
{
	table_release(sets, free_set);
}

void statements_release(struct statements *p)
{
	free(p->v);
	strings_release(&p->copies);
	line_sets_release(&p->assignments);
}

static int by_index(const void *a, const void *b)
{
	return COMPARE(*(const size_t *)a, *(const size_t *)b);
}

void line_set_sort(struct line_set *set)
{
	size_t n = 0;

	SORT(*set, by_index);
	EACH (it, *set)
		if (!n || *it != set->v[n - 1])
			set->v[n++] = *it;
	set->n = n;
}

/* Moves past the next name in `rest`. `before` is the byte before it. */
static bool next_name(struct span *rest, struct span *name, char *before)
{
	for (*before = ' '; rest->n; *rest = span_skip(*rest, 1)) {
		if (is_alnum(rest->p[0]) || rest->p[0] == '_') {
			*name = span_word(*rest, "_");
			*rest = span_skip(*rest, name->n);
			return true;
		}
		if (*before != '$' || rest->p[0] != '{')
			*before = rest->p[0];
	}
	return false;
}

/* Does an assignment's operator start the text that follows a name? */
static bool is_assigned(struct span rest)
{
	rest = span_trim(rest);
	rest = span_skip(rest, rest.n && is_one_of(rest.p[0], "+:."));
	return span_starts(rest, "=") && !span_starts(rest, "==") &&
	       !span_starts(rest, "=>");
}

void line_sets_add(struct table *sets, struct span name, size_t i)
{
	struct line_set *set = table_get(sets, name);

	if (!set) {
		set = xcalloc(1, sizeof(*set));
		table_put(sets, name, set);
	}
	if (!set->n || set->v[set->n - 1] != i)
		PUSH(*set, i);
}

static void index_assignments(struct statements *p)
{
	p->allowance = ALLOWANCE_BASE;
	for (size_t i = 0; i < p->n; i++) {
		struct span rest = p->v[i].text, name, previous = { 0 };
		char before;

		p->allowance += ALLOWANCE_FACTOR * (rest.n + 1);
		for (; next_name(&rest, &name, &before); previous = name)
			/* The last is a variable in YAML, as under `env:`. */
			if (is_assigned(span_take(rest, 80)) ||
			    span_in(previous, "for read ENV ARG") ||
			    (!previous.n && is_upper(name.p[name.n - 1]) &&
			     span_starts(rest, ": ")))
				line_sets_add(&p->assignments, name, i);
	}
	p->indexed = true;
}

struct input_search {
	struct statements *statements;
	struct line_set *set;
	struct map added;   /* by index, from 1 */
	struct table names; /* that have been looked up */
};

/* Takes a statement's cost from the allowance. False once that is spent. */
static bool afford(struct input_search *s, size_t i)
{
	struct statements *p = s->statements;

	p->allowance -= MIN(p->allowance, p->v[i].text.n + STATEMENT_COST);
	return p->allowance;
}

static void add_input(struct input_search *s, size_t i)
{
	if (afford(s, i) && !(*map_at(&s->added, i + 1))++)
		PUSH(*s->set, i);
}

static void add_here_document(struct input_search *s, size_t i)
{
	const struct statements *p = s->statements;
	struct span word = span_between(p->v[i].text, "<<", "\n");
	size_t end = i + 1;

	while (word.n && is_one_of(word.p[0], "-~ '\"\\"))
		word = span_skip(word, 1);
	word = span_word(word, "_");
	while (word.n && end < MIN(p->n, i + INPUTS_MAX) && afford(s, end) &&
	       !span_eq(span_trim(p->v[end].text), word))
		end++;
	while (word.n && end < p->n && ++i < end)
		add_input(s, i);
}

/* Adds the lines up to the bracket or the triple quote that ends this one. */
static void add_open_call(struct input_search *s, size_t i)
{
	const struct statements *p = s->statements;
	struct span text = span_trim(p->v[i].text);
	bool in_string = span_ends(text, "\"\"\"") || span_ends(text, "'''");
	int depth = 0;

	if (!in_string && (!text.n || !is_one_of(text.p[text.n - 1], "([,+")))
		return;
	for (size_t k = i; k < MIN(p->n, i + INPUTS_MAX) && p->allowance; k++) {
		text = p->v[k].text;
		add_input(s, k);
		for (const char *c = text.p; c < text.p + text.n; c++)
			depth += (*c == '(' || *c == '[') -
				 (*c == ')' || *c == ']');
		if (in_string ? k > i && (span_has(text, "\"\"\"") ||
					  span_has(text, "'''"))
			      : depth <= 0)
			return;
	}
}

/* Adds the paragraph or the block of code that a colon introduces. */
static void add_introduced(struct input_search *s, size_t i)
{
	const struct statements *p = s->statements;
	size_t end = MIN(p->n, i + INPUTS_MAX);
	bool fenced;

	if (!span_ends(span_trim(p->v[i].text), ":"))
		return;
	while (++i < end && !span_trim(p->v[i].text).n)
		continue;
	fenced = i < end && span_has(p->v[i].text, "```");
	for (i += fenced; i < end && (fenced ? !span_has(p->v[i].text, "```")
					     : span_trim(p->v[i].text).n > 0);
	     i++)
		add_input(s, i);
}

/*
 * Any word may be a variable, in a language that has no $. Such a name is
 * followed only to what looks like data, or the whole file would be.
 */
static bool assigns_data(struct span text)
{
	struct span value = span_trim(span_between(text, "=", "\n"));

	return !span_has(value, "(") || span_starts(value, "(") ||
	       span_has(value, "://") || span_has(span_take(value, 3), "\"") ||
	       span_has(span_take(value, 3), "'");
}

static void add_assignments(struct input_search *s, size_t i)
{
	const struct statements *p = s->statements;
	struct span rest = p->v[i].text, name;
	bool in_call = rest.n && is_space(rest.p[0]);
	char before;

	while (next_name(&rest, &name, &before)) {
		const struct line_set *all = table_get(&p->assignments, name);
		struct span after = span_trim(span_take(rest, 8));
		bool is_operand =
			in_call && !is_one_of(before, "./-\"'") &&
			(!after.n || is_one_of(after.p[0], ",)+;}.["));

		in_call |= span_starts(rest, "(") || is_assigned(after);
		if (!all || (before != '$' && !is_operand) ||
		    (before == '$' && !table_add(&s->names, name)) ||
		    (before != '$' && (*map_at(&s->added, hash_bytes(name)))++))
			continue;
		for (size_t k = 0; k < all->n && afford(s, all->v[k]); k++)
			if (before == '$' || assigns_data(p->v[all->v[k]].text))
				add_input(s, all->v[k]);
	}
}

bool statements_add_inputs(struct statements *p, struct line_set *set)
{
	struct input_search s = { .statements = p, .set = set };
	size_t own = set->n;

	if (!p->indexed)
		index_assignments(p);
	EACH (it, *set)
		*map_at(&s.added, *it + 1) = 1;
	for (size_t i = 0; i < MIN(set->n, INPUTS_MAX) && afford(&s, set->v[i]);
	     i++) {
		if (i < own)
			add_introduced(&s, set->v[i]);
		add_here_document(&s, set->v[i]);
		add_open_call(&s, set->v[i]);
		add_assignments(&s, set->v[i]);
	}
	map_release(&s.added);
	table_release(&s.names, NULL);
	return p->allowance && set->n < INPUTS_MAX;
}
