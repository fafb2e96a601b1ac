#include "scanner/text/indicator.h"

#include <strings.h>

#include "scanner/base/error.h"
#include "scanner/base/utf8.h"
#include "scanner/text/diff.h"
#include "scanner/text/plain.h"
#include "scanner/text/view.h"

#define DIGEST_PREFIX "sha256:"
#define HOST_MAX 253

/* Base64 is decoded so many times over. */
#define BASE64_DEPTH 2

/*
 * Any word decodes to something. So what Base64 says counts only if it is long
 * enough to be no accident: the indicator itself, or else the text around it.
 */
#define TELLING_LITERAL 6
#define TELLING_TEXT 8
#define TELLING_FOR_REGEX 12

/* So much decoded text is kept on each side of a match, for so many hits. */
#define DECODED_REACH 256
#define DECODED_HITS 10000

struct indicator_run {
	const struct indicator *x;
	struct span text;
	VEC(size_t) starts; /* of the text's lines, once something is found */
	struct indicator_hits *hits;
	bool first_only;
	reading_fn *
		visit; /* if set, it gets each reading, and nothing is sought */
	void *context;
};

const char *indicator_how_name(enum indicator_how how)
{
	static const char *const names[] = { "plain",	"hidden", "defanged",
					     "wrapped", "tags",	  "base64",
					     "sha256" };

	return names[how];
}

static bool parse_digest(struct span text, struct digest *out)
{
	text = span_trim(text);
	if (!strncasecmp(text.p, DIGEST_PREFIX, strlen(DIGEST_PREFIX)))
		text = span_trim(span_skip(text, strlen(DIGEST_PREFIX)));
	return digest_from_hex(text, out);
}

static void add_in_case(struct buf *out, const struct view *v, unsigned flags)
{
	struct view lowered = { .text = v->text };

	if (flags & INDICATOR_ANY_CASE)
		view_lowered(&lowered, v);
	buf_add(out, lowered.text);
	view_release(&lowered);
}

/* The indicator goes through the same steps as the text that is searched. */
static void set_literal(struct indicator *x, struct span text)
{
	struct view given = { .text = text }, visible, refanged, squeezed;

	view_visible(&visible, &given, TAGS_DROPPED);
	view_refanged(&refanged, &visible);
	view_squeezed(&squeezed, &refanged);
	x->defanged = refanged.differs;
	/* One that is all invisible characters is a search for those. */
	add_in_case(&x->text, span_trim(squeezed.text).n ? &squeezed : &given,
		    x->flags);
	add_in_case(&x->exact, &given, x->flags);
	if (span_eq(buf_span(&x->exact), buf_span(&x->text)))
		buf_release(&x->exact);
	view_release(&squeezed);
	view_release(&refanged);
	view_release(&visible);
}

/* Splits `text`, which is in lower case, into a host and a path. */
static int set_address(struct indicator *x, const char *given)
{
	char *url = buf_detach(&x->text);
	struct span path = span_trim(span_of(url)), host;

	if (span_starts(span_skip(path, span_word(path, "+").n), "://"))
		path = span_skip(path, span_find(path, "://") + strlen("://"));
	host = span_take(path, strcspn(path.p, "/?#"));
	path = span_skip(path, host.n);
	path = span_take(path, span_find(path, "#"));
	while (span_ends(path, "/"))
		path.n--;
	path.n -= span_ends(path, ".git") ? strlen(".git") : 0;
	if (span_has(host, "@"))
		host = span_skip(host, span_find_last(host, "@") + 1);
	if (!span_ends(host, "]"))
		host.n = span_find_last(host, ":");
	host.n -= span_ends(host, ".");
	if (span_starts(host, "www.") && span_has(span_skip(host, 4), "."))
		host = span_skip(host, strlen("www."));
	buf_add(&x->text, host);
	buf_add(&x->path, span_skip(path, span_starts(path, "/")));
	buf_release(&x->exact);
	free(url);
	if (!host.n || host.n > HOST_MAX)
		return error_invalid("'%s' names no host", given);
	return 0;
}

int indicator_init(struct indicator *x, const char *text, unsigned flags)
{
	struct span given = span_of(text);

	*x = (struct indicator){ .flags = flags };
	if (!span_trim(given).n)
		return error_invalid("the text to look for is empty");
	if (given.n > INDICATOR_MAX)
		return error_invalid("the text to look for is longer than %d "
				     "bytes",
				     INDICATOR_MAX);
	if (!(flags & INDICATOR_ADDRESS) && parse_digest(given, &x->digest)) {
		x->is_digest = true;
		x->flags = INDICATOR_ANY_CASE;
		buf_adds(&x->text, digest_hex(&x->digest).s);
		return 0;
	}
	if (flags & INDICATOR_REGEX) {
		buf_add(&x->text, given);
		return pattern_add_regex(&x->pattern, text,
					 flags & INDICATOR_ANY_CASE);
	}
	if (flags & INDICATOR_ADDRESS)
		x->flags |= INDICATOR_ANY_CASE;
	set_literal(x, given);
	return flags & INDICATOR_ADDRESS ? set_address(x, text) : 0;
}

void indicator_release(struct indicator *x)
{
	buf_release(&x->text);
	buf_release(&x->exact);
	buf_release(&x->path);
	pattern_release(&x->pattern);
}

bool indicator_is_digest(const struct indicator *x, const struct digest *d)
{
	return x->is_digest && digest_eq(&x->digest, d);
}

static bool is_done(const struct indicator_run *s)
{
	return s->hits->gave_up || (s->first_only && s->hits->n);
}

/* The number of the line that has this byte. */
static size_t line_at(struct indicator_run *s, size_t at)
{
	struct span rest = s->text, line;
	size_t low = 0, high;

	if (!s->starts.n) {
		while (span_line(&rest, &line))
			PUSH(s->starts, (size_t)(line.p - s->text.p));
		PUSH(s->starts, s->text.n);
	}
	for (high = s->starts.n - 1; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (s->starts.v[middle] <= at)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void keep_decoded(struct indicator_hit *hit, struct span text, size_t at)
{
	size_t from = at, end = at;

	while (from && at - from < DECODED_REACH && text.p[from - 1] != '\n')
		from--;
	while (end < text.n && end - at < DECODED_REACH && text.p[end] != '\n')
		end++;
	hit->decoded = span_dup(span_skip(span_take(text, end), from));
	hit->decoded_at = at - from;
}

/* Notes a match of `n` bytes in `v`, which is `shown` or was made from it. */
static void add_hit(struct indicator_run *s, const struct view *v,
		    const struct view *shown, size_t at, size_t n,
		    enum indicator_how how)
{
	struct indicator_hits *hits = s->hits;
	struct indicator_hit hit = { .how = how }, *previous;
	size_t origin = view_origin(v, at), start;

	hit.line = line_at(s, origin);
	hit.last = MAX(hit.line, line_at(s, view_origin(v, at + n - 1)));
	previous = hits->n ? &hits->v[hits->n - 1] : NULL;
	if (previous && previous->line == hit.line &&
	    previous->last >= hit.last && previous->how <= how)
		return;
	start = s->starts.v[hit.line - 1];
	hit.text = line_text(
		span_skip(span_take(s->text, s->starts.v[hit.line]), start));
	hit.at = MIN(origin - start, hit.text.n);
	if (how >= INDICATOR_TAGS && hits->n < DECODED_HITS)
		keep_decoded(&hit, shown->text,
			     v == shown ? at : view_origin_in_parent(v, at));
	PUSH(*hits, hit);
}

static bool is_label(int c)
{
	return is_alnum(c) || c == '-';
}

/* Does a name go on here? A full stop at the end of a sentence does not. */
static bool goes_on(struct span rest)
{
	rest = span_skip(rest, rest.n && is_one_of(rest.p[0], "._"));
	return rest.n && is_label(rest.p[0]);
}

/* Does it end in the middle of a word? An escape, as %2f or \n, is no word. */
static bool ends_in_word(struct span before)
{
	const char *end = before.p + before.n;

	return before.n && is_label(end[-1]) &&
	       !(before.n > 1 && end[-2] == '\\' &&
		 is_one_of(end[-1], "nrt")) &&
	       !(before.n > 2 && end[-3] == '%');
}

/* The host is at `at`. Is the address named there, and not a longer one? */
static bool is_whole_address(const struct indicator *x, struct span text,
			     size_t at)
{
	struct span before = span_take(text, at), path = buf_span(&x->path);
	struct span rest = span_skip(text, at + x->text.n);
	size_t port = 1;

	if (ends_in_word(before) || goes_on(rest))
		return false;
	/* An IP address has no subdomains, and nor has a page. */
	if ((path.n || is_digit(x->text.p[x->text.n - 1])) &&
	    span_ends(before, ".") && !span_ends(before, "www.") &&
	    ends_in_word(span_take(before, at - 1)))
		return false;
	if (!path.n)
		return true;
	while (span_starts(rest, ":") && port < rest.n &&
	       is_digit(rest.p[port]))
		port++;
	rest = span_skip(rest, port > 1 ? port : 0);
	rest = span_skip(rest, rest.n && is_one_of(rest.p[0], "/:"));
	if (!span_starts(rest, path.p))
		return false;
	rest = span_skip(rest, path.n);
	return !goes_on(span_skip(rest, span_starts(rest, ".git") ? 4 : 0));
}

static void find_literal(struct indicator_run *s, const struct view *v,
			 const struct view *shown, struct span literal,
			 enum indicator_how how)
{
	struct span text = v->text;
	const char *found;

	for (size_t at = 0; at < text.n && !is_done(s);) {
		found = memmem(text.p + at, text.n - at, literal.p, literal.n);
		if (!found)
			break;
		at = (size_t)(found - text.p);
		if ((s->x->flags & INDICATOR_ADDRESS) &&
		    !is_whole_address(s->x, text, at)) {
			at++;
			continue;
		}
		add_hit(s, v, shown, at, literal.n, how);
		at += literal.n;
	}
}

static void find_regex(struct indicator_run *s, const struct view *v,
		       enum indicator_how how)
{
	struct span rest = v->text, line;
	struct buf valid = { 0 };

	while (!is_done(s) && span_line(&rest, &line)) {
		size_t start = (size_t)(line.p - v->text.p), at = 0;
		enum pattern_match result;

		line = line_text(line);
		if (!line.n && how != INDICATOR_PLAIN)
			continue;
		/* Byte for byte, so that offsets hold. */
		if (utf8_valid_length(line) < line.n) {
			buf_resize(&valid, 0);
			buf_add(&valid, line);
			line = buf_span(&valid);
			while ((at += utf8_valid_length(span_skip(line, at))) <
			       line.n)
				valid.p[at] = '\0';
		}
		result = pattern_search(&s->x->pattern, line, &at);
		s->hits->gave_up |= result == PATTERN_GAVE_UP;
		if (result == PATTERN_MATCHED)
			add_hit(s, v, v, start + at - (at && at == line.n), 1,
				how);
	}
	buf_release(&valid);
}

static void find(struct indicator_run *s, const struct view *v,
		 enum indicator_how how)
{
	const struct indicator *x = s->x;
	const struct view *searched = v;
	struct view lowered = { 0 };

	if (is_done(s))
		return;
	if (x->flags & INDICATOR_REGEX) {
		find_regex(s, v, how);
		return;
	}
	if (x->flags & INDICATOR_ANY_CASE) {
		view_lowered(&lowered, v);
		searched = &lowered;
	}
	if (s->visit)
		s->visit(s->context, searched->text);
	else
		find_literal(s, searched, v, buf_span(&x->text), how);
	if (x->exact.n)
		find_literal(s, searched, v, buf_span(&x->exact), how);
	view_release(&lowered);
}

static size_t shortest_decoded(const struct indicator *x)
{
	if (x->flags & INDICATOR_REGEX)
		return TELLING_FOR_REGEX;
	return x->text.n < TELLING_LITERAL ? TELLING_TEXT : x->text.n;
}

static void find_all_ways(struct indicator_run *s, const struct view *v,
			  enum indicator_how how, int depth);

static void find_in_base64(struct indicator_run *s, const struct view *v,
			   bool unwrap, int depth)
{
	struct view decoded;

	if (depth == BASE64_DEPTH || is_done(s))
		return;
	view_base64(&decoded, v, shortest_decoded(s->x), unwrap);
	if (decoded.text.n)
		find_all_ways(s, &decoded, INDICATOR_BASE64, depth + 1);
	view_release(&decoded);
}

static void find_undisguised(struct indicator_run *s, const struct view *v,
			     enum view_tags tags, enum indicator_how how,
			     int depth)
{
	bool regex = s->x->flags & INDICATOR_REGEX;
	struct view visible, refanged, squeezed = { 0 };

	if (is_done(s))
		return;
	view_visible(&visible, v, tags);
	if (visible.differs)
		find(s, &visible, MAX(how, INDICATOR_HIDDEN));
	view_refanged(&refanged, &visible);
	if (refanged.differs)
		find(s, &refanged, MAX(how, INDICATOR_DEFANGED));
	if (!regex && span_has(buf_span(&s->x->text), " "))
		view_squeezed(&squeezed, &refanged);
	if (squeezed.differs)
		find(s, &squeezed, MAX(how, INDICATOR_WRAPPED));
	view_release(&squeezed);
	view_release(&refanged);

	find_in_base64(s, &visible, true, depth);
	/* What the next line decodes to could pass for more of the name. */
	if (s->x->flags & (INDICATOR_ADDRESS | INDICATOR_REGEX))
		find_in_base64(s, &visible, false, depth);
	view_release(&visible);
}

static void find_all_ways(struct indicator_run *s, const struct view *v,
			  enum indicator_how how, int depth)
{
	find(s, v, how);
	find_undisguised(s, v, TAGS_DROPPED, how, depth);
	if (!view_has_tags(v))
		return;
	how = MAX(how, INDICATOR_TAGS);
	find_undisguised(s, v, TAGS_SPELLED, how, depth);
	if (s->x->flags & INDICATOR_ADDRESS)
		find_undisguised(s, v, TAGS_SET_APART, how, depth);
}

static int compare_hits(const void *a, const void *b)
{
	const struct indicator_hit *x = a, *y = b;

	return x->line != y->line ? COMPARE(x->line, y->line)
	       : x->how != y->how ? COMPARE(x->how, y->how)
				  : COMPARE(x->at, y->at);
}

static void merge_hits(struct indicator_hits *hits)
{
	size_t n = 0;

	SORT(*hits, compare_hits);
	EACH (hit, *hits) {
		struct indicator_hit *kept = n ? &hits->v[n - 1] : NULL;

		if (kept && kept->line == hit->line) {
			kept->last = MAX(kept->last, hit->last);
			free(hit->decoded);
		} else {
			hits->v[n++] = *hit;
		}
	}
	hits->n = n;
}

static void search(const struct indicator *x, struct span bytes,
		   bool first_only, struct indicator_hits *out)
{
	struct indicator_run s = { .x = x,
				   .hits = out,
				   .first_only = first_only };
	struct view whole = { 0 };

	*out = (struct indicator_hits){ 0 };
	s.text = whole.text = plain_decode(bytes, &out->converted);
	if (s.text.n)
		find_all_ways(&s, &whole, INDICATOR_PLAIN, 0);
	merge_hits(out);
	free(s.starts.v);
}

void indicator_search(const struct indicator *x, struct span bytes,
		      struct indicator_hits *out)
{
	search(x, bytes, false, out);
}

void indicator_hits_release(struct indicator_hits *hits)
{
	EACH (hit, *hits)
		free(hit->decoded);
	free(hits->v);
	buf_release(&hits->converted);
}

bool indicator_in(const struct indicator *x, struct span bytes)
{
	struct indicator_hits hits;
	bool found;

	search(x, bytes, true, &hits);
	found = hits.n;
	indicator_hits_release(&hits);
	return found;
}

/* The readings depend on a literal's length, and on any space in it. */
static void visit_readings(struct span bytes, size_t shortest, bool spaced,
			   reading_fn *fn, void *context)
{
	struct indicator x = { .flags = INDICATOR_ANY_CASE };
	struct indicator_hits hits = { 0 };
	struct indicator_run s = {
		.x = &x, .hits = &hits, .visit = fn, .context = context
	};
	struct view whole = { .text = plain_decode(bytes, &hits.converted) };

	while (x.text.n < MAX(shortest, TELLING_LITERAL))
		buf_addc(&x.text, spaced ? ' ' : 'x');
	if (whole.text.n)
		find_all_ways(&s, &whole, INDICATOR_PLAIN, 0);
	indicator_hits_release(&hits);
	indicator_release(&x);
}

void indicator_readings(struct span bytes, reading_fn *fn, void *context)
{
	visit_readings(bytes, 0, true, fn, context);
}

struct literal_search {
	const struct literals *set;
	bool *found;
};

static void find_literals(void *context, struct span text)
{
	const struct literal_search *s = context;

	literals_find(s->set, text, s->found);
}

void indicator_find_literals(const struct literals *set, struct span bytes,
			     bool *found)
{
	if (set->all.n && bytes.n)
		visit_readings(bytes, set->shortest, set->spaced, find_literals,
			       &(struct literal_search){ set, found });
}
