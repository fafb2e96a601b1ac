#include "scanner/source/answer_summary.h"

#include "scanner/base/json.h"

#define LINKS "Links: [{"
#define URL_MAX 2048
#define RULE_MIN 8

/* A shorter title may be in a sentence by chance. */
#define TITLE_WORDS 3

/* Each line is searched for each page, so only this many can be named. */
#define NAMEABLE_MAX 64

/* Each page gets a copy of a line, and one that names more tells nothing. */
#define SHARERS_MAX 8

/* A list of results has its first within so many lines. */
#define LIST_START 3

/* A longer text is no summary. */
#define SUMMARY_MAX (MIB / 4)

/* A line is searched only so far. */
#define SEARCHED_MAX 4096

/* A name may overlap itself, so only so many of its places are tried. */
#define NEAR_MISSES_MAX 8

/* Lines past so many name no page. */
#define SEARCHES_MAX 8192

struct page {
	size_t part;
	int64_t number;	   /* by which it is cited, or 0 */
	char citation[24]; /* as in "[1]" */
	/* What names it in prose. Each is NULL if it does not tell. */
	char *address, *host, *title, *issue;
	char *label; /* its whole title, which names it at the start of a line
		      */
};

struct summary {
	struct answer_parts *out;
	VEC(struct page) pages;
	struct buf *rest;
	size_t searches;
};

/* A set of pages has a bit for each. */
typedef uint64_t page_set;

bool is_page(struct span text)
{
	struct span scheme = span_word(span_take(text, 32), "+.-");

	if (!scheme.n || span_in_any_case(scheme, "file") || text.n > URL_MAX ||
	    text.n <= scheme.n + strlen("://") ||
	    !span_starts(span_skip(text, scheme.n), "://"))
		return false;
	for (size_t i = 0; i < text.n; i++)
		if ((unsigned char)text.p[i] <= ' ')
			return false;
	return is_alpha(text.p[0]);
}

bool is_rule(struct span line)
{
	line = span_trim(line);
	for (size_t i = 0; i < line.n; i++)
		if (!is_one_of(line.p[i], "-="))
			return false;
	return line.n >= RULE_MIN;
}

struct span strip_bullet(struct span line)
{
	size_t n = 0;

	line = span_trim(line);
	while (n < line.n && is_digit(line.p[n]))
		n++;
	if (n + 1 < line.n && is_one_of(line.p[n], n ? ".)" : "-*") &&
	    line.p[n + 1] == ' ')
		return span_trim(span_skip(line, n + 2));
	return line;
}

bool has_link_list(struct span text)
{
	return span_starts(text, LINKS) || span_has(text, "\n" LINKS);
}

/* The number of a "[1]" that starts the text, or 0. */
static int64_t read_citation(struct span text)
{
	struct span inside = span_word(span_take(span_skip(text, 1), 4), "");
	int64_t number;

	return span_starts(text, "[") &&
			       span_starts(span_skip(text, inside.n + 1),
					   "]") &&
			       span_number(inside, &number)
		       ? number
		       : 0;
}

/* The longest piece of "Page - Section | Site", if it has enough words. */
static char *telling_title(struct span title)
{
	static const char *const breaks[] = { " | ", " - ", " — ", " – ",
					      " · " };
	struct span best = { 0 };
	size_t words = 1;

	while (title.n) {
		size_t end = title.n, skip = 0;

		for (size_t i = 0; i < LEN(breaks); i++)
			if (span_find(title, breaks[i]) < end) {
				end = span_find(title, breaks[i]);
				skip = strlen(breaks[i]);
			}
		if (end > best.n)
			best = span_take(title, end);
		title = span_skip(title, end + skip);
	}
	for (size_t i = 0; i < best.n; i++)
		words += best.p[i] == ' ';
	return words >= TITLE_WORDS && best.p[0] ? span_dup(best) : NULL;
}

static void set_names(struct page *page, struct span url, struct span title)
{
	struct span address = span_skip(url, span_find(url, "://") + 3), host;
	struct span last;
	int64_t number;

	address = span_skip(address, span_starts(address, "www.") ? 4 : 0);
	address.n = span_find(address, "#");
	address.n -= span_ends(address, "/");
	host = span_take(address, span_find(address, "/"));
	last = span_skip(address, span_find_last(address, "/") + 1);
	if (span_has(host, ".")) {
		page->address = span_dup(address);
		page->host = span_dup(host);
	}
	page->title = telling_title(span_take(title, 256));
	if (title.n && title.p[0])
		page->label = span_dup(span_take(title, 256));
	if (span_number(last, &number))
		page->issue = xformat("#%lld", (long long)number);
}

/* Returns the page's part. */
static size_t add_page(struct summary *s, struct span url, struct span title,
		       int64_t number)
{
	struct page page = { .number = number };
	/* Google hides each page behind a redirect, and gives only its site. */
	char *locator =
		span_has(url, "/grounding-api-redirect/") &&
				span_has(title, ".") &&
				span_word(title, ".-").n == title.n &&
				title.n < URL_MAX
			? xformat("https://%.*s/", (int)title.n, title.p)
			: span_dup(url);

	page.part = parts_find(s->out, SOURCE_WEB, locator);
	EACH (known, s->pages)
		if (known->part == page.part && known->number == number) {
			free(locator);
			return page.part;
		}
	if (s->pages.n < NAMEABLE_MAX) {
		snprintf(page.citation, sizeof(page.citation), "[%lld]",
			 (long long)number);
		set_names(&page, span_of(locator), title);
		PUSH(s->pages, page);
	}
	free(locator);
	return page.part;
}

/* A list that was cut short is text like any other. */
static bool is_link_list(struct span line)
{
	return span_starts(line, LINKS) && span_ends(span_trim(line), "}]");
}

static void read_link_list(struct summary *s, struct span line)
{
	struct buf wrapped = { 0 };
	json_object *list;

	buf_adds(&wrapped, "{\"links\":");
	buf_add(&wrapped, span_skip(line, strlen("Links: ")));
	buf_addc(&wrapped, '}');
	list = json_parse(buf_span(&wrapped), NULL);
	JSON_EACH (link, json_get(list, "links")) {
		struct span url = json_text(link.v, "url");
		size_t part;

		if (!is_page(url)) {
			json_strings(link.v, s->rest);
			continue;
		}
		part = add_page(s, url, json_text(link.v, "title"), 0);
		json_strings(link.v, &s->out->v[part].text);
	}
	if (!list)
		buf_add(s->rest, line);
	buf_release(&wrapped);
	json_object_put(list);
}

/* A line that lists a page: "URL", "[title](URL)" or "title (URL)". */
struct entry_line {
	struct span url, title;
	int64_t number;
};

/* A line without the marks of a list, a heading or emphasis before it. */
static struct span strip_marks(struct span line)
{
	line = strip_bullet(line);
	while (line.n && is_one_of(line.p[0], "#* "))
		line = span_skip(line, 1);
	return strip_bullet(line);
}

static bool read_entry(struct span line, struct entry_line *e)
{
	struct span text = strip_marks(line);
	size_t at;

	*e = (struct entry_line){ .number = read_citation(text) };
	if (e->number) {
		text = span_skip(text, span_find(text, "]") + 1);
		text = span_trim(span_skip(text, span_starts(text, ":")));
	}
	e->url = text;
	if ((at = span_find_last(text, "(http")) < text.n && at &&
	    span_ends(text, ")") &&
	    (text.p[at - 1] == ' ' || span_starts(text, "["))) {
		e->url = span_skip(span_take(text, text.n - 1), at + 1);
		e->title = span_trim(span_take(text, at));
		if (span_starts(e->title, "[") && span_ends(e->title, "]"))
			e->title = span_skip(
				span_take(e->title, e->title.n - 1), 1);
	}
	return is_page(e->url);
}

/*
 * Reads a line that has a page's link and its text: "[title](URL): text",
 * "title - URL", a row of a table, or "text (source: URL)". A URL amid a
 * sentence is only mentioned.
 */
static bool read_inline_entry(struct span line, struct entry_line *e)
{
	static const char *const before_url[] = {
		" - ", " — ", " – ", "| ", "Source: ", "source: "
	};
	struct span text = strip_marks(span_take(line, SEARCHED_MAX));
	size_t at =
		MIN(span_find(text, "http://"), span_find(text, "https://"));
	struct span before = span_take(text, at), after;

	*e = (struct entry_line){ .url = span_skip(text, at) };
	if (!line.n || is_space(line.p[0]))
		return false;
	for (size_t n = 0; n < e->url.n; n++)
		if (is_one_of(e->url.p[n], " )|"))
			e->url.n = n;
	after = span_skip(text, at + e->url.n);
	if (!is_page(e->url))
		return false;
	if (span_ends(before, "]("))
		return span_starts(before, "[") || span_starts(after, ") |") ||
		       span_starts(after, "))") || after.n <= strlen(").");
	for (size_t i = 0; i < LEN(before_url); i++)
		if (span_ends(before, before_url[i]))
			return true;
	return false;
}

static void note_shared(const char *a, const char *b, struct strings *shared)
{
	if (a && str_eq(a, b))
		strings_add_once(shared, a);
}

static void drop_name(char **name, const struct strings *shared)
{
	if (*name && strings_has(shared, *name))
		str_set(name, NULL);
}

/* A name that two pages have names neither. */
static void drop_shared_names(struct summary *s)
{
	struct strings shared = { 0 };

	EACH (a, s->pages)
		for (struct page *b = s->pages.v; b < a; b++) {
			if (a->part == b->part)
				continue;
			note_shared(a->host, b->host, &shared);
			note_shared(a->title, b->title, &shared);
			note_shared(a->label, b->label, &shared);
			note_shared(a->issue, b->issue, &shared);
		}
	EACH (page, s->pages) {
		drop_name(&page->host, &shared);
		drop_name(&page->title, &shared);
		drop_name(&page->label, &shared);
		drop_name(&page->issue, &shared);
	}
	strings_release(&shared);
}

/* Is the name in the line, and not as a piece of a longer name or URL? */
static bool has_name(struct span line, const char *name)
{
	size_t at = 0;

	for (int tries = 0; name && tries < NEAR_MISSES_MAX; tries++) {
		struct span before, after;

		if ((at += span_find(span_skip(line, at), name)) >= line.n)
			break;
		before = span_take(line, at);
		after = span_skip(line, at + strlen(name));
		before.n -= span_ends(before, "www.") ? 4 : 0;
		after = span_skip(after, span_starts(after, "/") ||
						 span_starts(after, "."));
		if (!(before.n &&
		      span_word(span_skip(before, before.n - 1), ".-").n) &&
		    !span_word(span_take(after, 1), "-_?").n)
			return true;
		at++;
	}
	return false;
}

/* Does the text start as in "Label: ...", or "Label**" after its marks? */
static bool has_label(struct span text, const char *label)
{
	if (!label || !span_starts(text, label))
		return false;
	text = span_skip(text, strlen(label));
	return !text.n || is_one_of(text.p[0], ":*");
}

static page_set pages_named(struct summary *s, struct span line)
{
	page_set set = 0, bit = 1;
	struct span bare;

	if (s->searches++ >= SEARCHES_MAX)
		return 0;
	line = span_take(line, SEARCHED_MAX);
	bare = strip_marks(line);
	EACH (page, s->pages) {
		if ((page->number && span_has(line, page->citation)) ||
		    has_label(bare, page->label) ||
		    has_name(line, page->address) ||
		    has_name(line, page->host) || has_name(line, page->title) ||
		    has_name(line, page->issue))
			set |= bit;
		bit <<= 1;
	}
	return set;
}

static bool is_item(struct span line)
{
	return strip_bullet(line).n < span_trim(line).n ||
	       read_citation(span_trim(line));
}

/* Moves a heading, a paragraph or an item of a list out of `rest`. */
static bool next_passage(struct span *rest, struct span *passage)
{
	struct span line, after;

	*passage = *rest;
	if (!span_line(rest, &line))
		return false;
	for (after = *rest;
	     span_trim(line).n && !span_starts(line, "#") && !is_rule(line) &&
	     !span_starts(line, LINKS) && span_line(&after, &line);
	     *rest = after)
		if (!span_trim(line).n || span_starts(line, "#") ||
		    is_rule(line) || span_starts(line, LINKS) ||
		    (is_item(line) && !is_space(line.p[0])))
			break;
	passage->n -= rest->n;
	return true;
}

static void add_line(struct summary *s, page_set set, struct span line)
{
	struct entry_line entry;

	/* Of more pages than can be named, each still has its own line. */
	if (read_entry(line, &entry)) {
		parts_add_line(
			s->out,
			add_page(s, entry.url, entry.title, entry.number),
			line);
		return;
	}
	if (!set || __builtin_popcountll(set) > SHARERS_MAX) {
		buf_add(s->rest, line);
		buf_addc(s->rest, '\n');
		return;
	}
	for (; set; set &= set - 1)
		parts_add_line(s->out, s->pages.v[__builtin_ctzll(set)].part,
			       line);
}

/*
 * A line belongs to the pages that it names, or else to those of its passage,
 * of the sentence that opens its list, or of its heading.
 */
static void assign_passages(struct summary *s, struct span text, page_set only)
{
	page_set heading = only, opening = 0;
	struct span passage, line;

	while (next_passage(&text, &passage)) {
		struct span first =
			span_take(passage, span_find(passage, "\n"));
		struct span rest = passage;
		struct entry_line entry;
		page_set set = 0;

		if (!span_trim(passage).n || is_link_list(passage))
			continue;
		while (span_cut(&rest, '\n', &line))
			set |= pages_named(s, line);
		if (is_rule(first) || span_starts(first, "#") ||
		    (!is_item(first) && read_entry(first, &entry)))
			heading = set ? set : only;
		if (!is_item(first))
			opening = span_ends(span_trim(passage), ":") ? set : 0;
		if (!set)
			set = opening ? opening : heading;
		while (span_cut(&passage, '\n', &line)) {
			page_set own = pages_named(s, line);

			add_line(s, own ? own : set, line);
			/* Results may follow one another with no gap. */
			if (own && (read_entry(line, &entry) ||
				    read_inline_entry(line, &entry)))
				set = own;
		}
	}
}

/* Other tools' answers have links too, without being made from those pages. */
static bool reads_as_search(struct span text)
{
	return span_starts(text, "Web search results") ||
	       span_has(text, "\nSources:\n") ||
	       span_has(text, "\nCitations:\n");
}

/* Does it list several pages, and start with one, after at most a heading? */
static bool reads_as_list(struct span text)
{
	struct entry_line entry;
	size_t lines = 0, entries = 0;
	struct span line;

	while (entries < 2 && (entries || lines < LIST_START) &&
	       span_line(&text, &line)) {
		lines += span_trim(line).n > 0;
		entries += read_entry(line, &entry) ||
			   read_inline_entry(line, &entry);
	}
	return entries == 2;
}

void cut_summary(struct answer_parts *out, bool search, struct span text,
		 struct buf *rest)
{
	struct summary s = { .out = out, .rest = rest };
	struct span lines = text, line;
	struct entry_line entry;

	search = text.n <= SUMMARY_MAX &&
		 (search || reads_as_search(text) || reads_as_list(text));
	while (search && span_line(&lines, &line))
		if (is_link_list(line))
			read_link_list(&s, line);
		else if (read_entry(line, &entry))
			add_page(&s, entry.url, entry.title, entry.number);
	/* Where results have lines of their own, other links are in their text.
	 */
	lines = search && !s.pages.n ? text : span_of("");
	while (span_line(&lines, &line))
		if (read_inline_entry(line, &entry))
			add_page(&s, entry.url, entry.title, 0);
	drop_shared_names(&s);
	if (s.pages.n)
		assign_passages(&s, text,
				s.pages.n == 1 && has_link_list(text));
	else
		buf_add(rest, text);
	EACH (page, s.pages) {
		free(page->address);
		free(page->host);
		free(page->title);
		free(page->label);
		free(page->issue);
	}
	free(s.pages.v);
}
