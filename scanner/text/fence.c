#include "scanner/text/fence.h"

#define TAB_STOP 4
/* A line that is indented this far is code or text, whatever it starts with. */
#define CODE_INDENT 4

/* What is left of a line, once the marks of its containers are passed. */
struct fence_cursor {
	struct span rest; /* starts with no blank */
	size_t column;	  /* of `rest` */
	size_t margin;	  /* where the innermost container's content starts */
};

/* Passes `n` bytes, and the blanks after them. */
static void advance(struct fence_cursor *c, size_t n)
{
	c->column += n;
	for (; n < c->rest.n && is_one_of(c->rest.p[n], " \t"); n++)
		c->column += c->rest.p[n] == ' '
				     ? 1
				     : TAB_STOP - c->column % TAB_STOP;
	c->rest = span_skip(c->rest, n);
}

static bool is_indented(const struct fence_cursor *c)
{
	return c->column >= c->margin + CODE_INDENT;
}

static size_t run_of(struct span s, const char *set)
{
	size_t n = 0;

	while (n < s.n && is_one_of(s.p[n], set))
		n++;
	return n;
}

static bool pass_quote(struct fence_cursor *c)
{
	size_t end = c->column + 1;

	if (is_indented(c) || !span_starts(c->rest, ">"))
		return false;
	advance(c, 1);
	c->margin = end + (c->column > end);
	return true;
}

static bool pass_list_mark(struct fence_cursor *c)
{
	size_t n = run_of(c->rest, "0123456789"), end = c->column + n + 1;

	if (is_indented(c) || n > 9 || n == c->rest.n ||
	    !is_one_of(c->rest.p[n], n ? ".)" : "-+*") ||
	    (n + 1 < c->rest.n && !is_space(c->rest.p[n + 1])))
		return false;
	advance(c, n + 1);
	c->margin = c->rest.n && c->column <= end + CODE_INDENT ? c->column
								: end + 1;
	return true;
}

/* Does the line continue this open list item or block quote? */
static bool pass_container(struct fence_cursor *c, size_t indent)
{
	if (!indent)
		return pass_quote(c);
	if (c->rest.n && c->column < c->margin + indent)
		return false;
	c->margin += indent;
	return true;
}

/* The length of the fence that starts the rest of the line, or 0. */
static size_t fence_length(const struct fence_cursor *c)
{
	size_t n = MAX(run_of(c->rest, "`"), run_of(c->rest, "~"));

	return n < 3 || is_indented(c) ? 0 : n;
}

bool fence_next(struct fence *f, struct span line)
{
	struct fence_cursor c = { .rest = line };
	size_t depth = 0, n;
	bool is_text;

	while (c.rest.n && is_space(c.rest.p[c.rest.n - 1]))
		c.rest.n--;
	advance(&c, 0);
	while (depth < f->depth && pass_container(&c, f->containers[depth]))
		depth++;
	if (f->n && depth == f->depth) {
		n = fence_length(&c);
		if (n < f->n || n < c.rest.n || c.rest.p[0] != f->mark)
			return false;
		f->n = 0;
		return true;
	}

	while (depth < FENCE_DEPTH_MAX) {
		size_t margin = c.margin;

		if (pass_quote(&c))
			f->containers[depth++] = 0;
		else if (pass_list_mark(&c))
			f->containers[depth++] = c.margin - margin;
		else
			break;
		f->in_paragraph = false;
	}
	n = fence_length(&c);
	if (n && c.rest.p[0] == '`' && span_has(span_skip(c.rest, n), "`"))
		n = 0;
	f->n = n;
	if (n)
		f->mark = c.rest.p[0];

	/* A paragraph may go on without the marks of its containers. */
	is_text = !n && c.rest.n &&
		  (is_indented(&c) ? f->in_paragraph
				   : c.rest.p[0] != '#' &&
					     run_of(c.rest, "-=*_") < c.rest.n);
	if (!is_text || !f->in_paragraph)
		f->depth = depth;
	f->in_paragraph = is_text;
	return n;
}

bool fence_applies(const char *path)
{
	return str_in(strrchr(path, '.'), ".md .mdx .markdown");
}
