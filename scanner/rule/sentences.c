#include "scanner/rule/sentences.h"

#include "scanner/text/fence.h"

/* A line of a length between these may have been broken to fit a margin. */
#define MARGIN_MIN 60
#define MARGIN_MAX 130
/* A sentence is cut once it has so many bytes. */
#define SENTENCE_MAX 600

/* The length of the text's first sentence, or 0 if that does not end in it. */
static size_t sentence_length(struct span text)
{
	for (size_t i = 0; i < text.n; i++)
		if (is_one_of(text.p[i], ".!?") &&
		    (i + 1 == text.n || is_space(text.p[i + 1])))
			return i + 1;
	return 0;
}

/* The start of a sentence that the text leaves unfinished. */
static struct span unfinished(struct span text)
{
	for (size_t n; (n = sentence_length(text));)
		text = span_trim(span_skip(text, n));
	return text;
}

static struct span skip_quotation(struct span line)
{
	for (line = span_trim(line); span_starts(line, ">");)
		line = span_trim(span_skip(line, 1));
	return line;
}

/* Has it a pipe, an assignment, a call or an option outside of backticks? */
static bool looks_like_code(struct span line)
{
	bool quoted = false;

	for (size_t i = 0; i + 1 < line.n; i++) {
		struct span rest = span_skip(line, i);

		quoted ^= rest.p[0] == '`';
		if (!quoted && (rest.p[0] == '|' || span_starts(rest, " = ") ||
				(is_alpha(rest.p[0]) && rest.p[1] == '(') ||
				(rest.n > 2 && span_starts(rest, " -") &&
				 is_alpha(rest.p[2]))))
			return true;
	}
	return false;
}

/* Headings, rows of tables and tags end with their lines. */
static bool is_running_text(struct span line)
{
	return line.n && !is_one_of(line.p[0], "#|<") && !looks_like_code(line);
}

static bool wraps(struct span line, struct span next)
{
	size_t width = line.n;

	line = skip_quotation(line);
	next = skip_quotation(next);
	if (!is_running_text(line) || !is_running_text(next) ||
	    skip_list_marks(next).n < next.n || width > MARGIN_MAX)
		return false;
	return is_lower(next.p[0]) || width >= MARGIN_MIN;
}

/* Sets joins[i] if statement i goes on in the next. */
static bool *find_joins(const struct statements *lines)
{
	bool *joins = xcalloc(lines->n + 1, sizeof(*joins));
	struct fence fence = { 0 };
	bool was_text = false;

	for (size_t i = 0; i < lines->n; i++) {
		struct span line = lines->v[i].text;
		bool is_text = !fence_next(&fence, line) && !fence.n;

		if (was_text && is_text)
			joins[i - 1] = wraps(lines->v[i - 1].text, line);
		was_text = is_text;
	}
	return joins;
}

void sentences_init(struct statements *out, const struct statements *lines)
{
	bool *joins = find_joins(lines);

	*out = (struct statements){ 0 };
	EACH (s, *lines)
		PUSH(*out,
		     (struct statement){ span_of(""), s->first, s->last });
	for (size_t i = 0; i < lines->n;) {
		struct statement *s = &out->v[i];
		struct span start =
			unfinished(skip_quotation(lines->v[i].text));
		struct buf text = { 0 };
		size_t end = 0;

		if (!joins[i] || !start.n) {
			i++;
			continue;
		}
		buf_add(&text, start);
		while (!end && joins[i] && text.n < SENTENCE_MAX) {
			struct span line = skip_quotation(lines->v[++i].text);

			end = sentence_length(line);
			buf_addc(&text, ' ');
			buf_add(&text, end ? span_take(line, end) : line);
		}
		s->text = buf_span(&text);
		s->last = lines->v[i].last;
		PUSH(out->copies, buf_detach(&text));
	}
	free(joins);
	if (!out->copies.n) {
		statements_release(out);
		*out = (struct statements){ 0 };
	}
}
