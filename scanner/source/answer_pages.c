#include "scanner/source/answer_pages.h"

#include "scanner/source/answer_summary.h"

#define RECORDS_MAX 4096

/* The most bytes of prose before or after an answer's JSON. */
#define REMARK_MAX 256

/* A record's title may be so many lines above its URL. */
#define TITLE_REACH 8

/* Adds the URL's part, or returns NO_PART. */
static size_t page_part(struct answer_parts *out, struct span url)
{
	char *text = span_dup(url);
	size_t part =
		is_page(url) ? parts_find(out, SOURCE_WEB, text) : NO_PART;

	free(text);
	return part;
}

/* The page that an object is a quotation from. Empty if there is none. */
static struct span url_of_item(json_object *item)
{
	static const char *const urls[] = {
		"html_url",
		"url",
		"link",
		"href",
		"uri",
		"source",
		"source_url",
		"sourceURL",
		"metadata.sourceURL",
		"metadata.url",
		"metadata.source",
	};
	static const char texts[] =
		"title snippet content text description markdown body "
		"summary excerpt excerpts highlights raw_content page_content";
	bool has_text = false;

	JSON_FIELDS (field, item)
		has_text |= str_in(field.key, texts);
	if (!has_text || json_count(json_get(item, "results")))
		return span_of("");
	for (size_t i = 0; i < LEN(urls); i++)
		if (is_page(json_text(item, urls[i])))
			return json_text(item, urls[i]);
	return span_of("");
}

/* Parses one value, or one on each line. NULL if the text is anything else. */
static json_object *parse_data(struct span text)
{
	struct buf wrapped = { 0 };
	json_object *data;
	struct span line;

	text = span_trim(text);
	if (!text.n || !is_one_of(text.p[0], "[{") ||
	    !is_one_of(text.p[text.n - 1], "]}"))
		return NULL;
	buf_adds(&wrapped, "{\"all\":[");
	for (bool ended = false; span_line(&text, &line);) {
		if (ended && is_one_of(line.p[0], "[{"))
			buf_addc(&wrapped, ',');
		buf_add(&wrapped, line);
		if ((line = span_trim(line)).n)
			ended = is_one_of(line.p[line.n - 1], "]}");
	}
	buf_adds(&wrapped, "]}");
	data = json_parse(buf_span(&wrapped), NULL);
	buf_release(&wrapped);
	return data;
}

/* From the first line that opens JSON to the last that closes it. */
static struct span find_data(struct span text)
{
	struct span line, data = { 0 };

	while (span_line(&text, &line)) {
		line = span_trim(line);
		if (!data.p &&
		    (span_starts(line, "{") || span_is(line, "[") ||
		     span_starts(line, "[{") || span_starts(line, "[\"")))
			data.p = line.p;
		if (data.p && (span_ends(line, "}") || span_ends(line, "]")))
			data.n = (size_t)(line.p + line.n - data.p);
	}
	return data;
}

/*
 * A page's object is not searched for more pages. A string may be JSON again,
 * which is opened if it is not `inner` already.
 */
static void cut_data(struct answer_parts *out, json_object *data, bool inner,
		     struct buf *rest)
{
	size_t part = page_part(out, url_of_item(data));
	json_object *quoted = inner ? NULL : parse_data(json_text(data, ""));

	if (part != NO_PART) {
		json_strings(data, &out->v[part].text);
		return;
	}
	if (quoted)
		cut_data(out, quoted, true, rest);
	else if (json_str(data, ""))
		json_strings(data, rest);
	json_object_put(quoted);
	JSON_EACH (item, data)
		cut_data(out, item.v, inner, rest);
	JSON_FIELDS (field, data)
		if ((part = page_part(out, span_of(field.key))) != NO_PART)
			json_strings(field.val, &out->v[part].text);
		else
			cut_data(out, field.val, inner, rest);
}

static bool is_remark(struct span text)
{
	return text.n <= REMARK_MAX && !span_has(text, "://");
}

/* Cuts JSON with at most a remark on each side. Amid more, it is an example. */
static bool cut_embedded(struct answer_parts *out, struct span text,
			 struct buf *rest)
{
	struct span json = find_data(text);
	size_t at = json.n ? (size_t)(json.p - text.p) : 0;
	struct span before = span_take(text, at);
	struct span after = span_skip(text, at + json.n);
	json_object *data;

	if (!is_remark(before) || !is_remark(after) ||
	    !(data = parse_data(json)))
		return false;
	buf_add(rest, before);
	cut_data(out, data, false, rest);
	buf_add(rest, after);
	json_object_put(data);
	return true;
}

/* Splits "<KEY>value</KEY>", or a tag with an attribute that holds a URL. */
static struct span read_element(struct span line, struct span *value)
{
	struct span key = span_word(span_take(span_skip(line, 1), 16), "");
	size_t at = span_find(line, "=\"http");

	if ((*value = span_trim(span_between(line, "<url>", "</url>"))).n)
		return span_of("url");
	*value = span_skip(line, key.n + 1);
	if (span_starts(*value, ">")) {
		*value = span_trim(span_between(*value, ">", "</"));
		return key;
	}
	/* A link or an image in HTML is no quotation. */
	if (at == line.n || span_in_any_case(key, "a link img script iframe"))
		return span_of("");
	*value = span_between(span_skip(line, at), "\"", "\"");
	key = span_take(line, at);
	return span_skip(key, span_find_last(key, " ") + 1);
}

/* Splits "KEY: value", which may be indented, in a list or in bold. */
static struct span read_field(struct span line, struct span *value)
{
	struct span key;

	line = strip_bullet(line);
	if (span_starts(line, "<"))
		return read_element(line, value);
	line = span_skip(line, span_starts(line, "**") ? 2 : 0);
	key = span_word(span_take(line, 16), " ");
	*value = span_skip(line, key.n);
	*value = span_skip(*value, span_starts(*value, "**") ? 2 : 0);
	if (!span_starts(*value, ":"))
		return span_of("");
	*value = span_trim(
		span_skip(*value, span_starts(*value, ":**") ? 3 : 1));
	return key;
}

/* The key of a line such as "Source: URL". Empty for any other line. */
static struct span read_url_field(struct span line, struct span *url)
{
	struct span key = read_field(line, url);

	if (!span_in_any_case(key, "url uri source link page") &&
	    !span_is(key, "URL Source") && !span_is(key, "Source URL") &&
	    !span_is(key, "Page URL"))
		return span_of("");
	if (span_starts(*url, "<") && span_ends(*url, ">"))
		*url = span_between(*url, "<", ">");
	return is_page(*url) ? key : span_of("");
}

static bool is_title(struct span line)
{
	struct span value;

	return span_starts(line, "#") ||
	       span_in_any_case(read_field(line, &value), "title") ||
	       span_in(span_trim(line), "<result> <document> <item>") ||
	       (is_digit(line.n ? line.p[0] : 0) &&
		strip_bullet(line).n < span_trim(line).n);
}

/* A quotation that has its page's URL in a field. */
struct record {
	const char *start, *end;
	struct span url;
	bool sure; /* by its title or its key, without others like it */
};

struct records {
	struct record *v;
	size_t n, cap;
};

/*
 * A record starts at the title before its URL, or else with that paragraph. It
 * ends at the next record, or at a long rule.
 */
static void find_records(struct span text, struct records *out)
{
	const char *title = NULL, *paragraph = text.p, *end = text.p + text.n;
	struct span line, url, key, first = { 0 };
	size_t since_title = 0;

	while (out->n <= RECORDS_MAX && span_line(&text, &line)) {
		struct record *last = out->n ? &out->v[out->n - 1] : NULL;

		key = read_url_field(line, &url);
		if (is_title(line)) {
			title = line.p;
			since_title = 0;
		} else if (++since_title > TITLE_REACH) {
			title = NULL;
		}
		if (key.n && (!last || span_eq(key, first))) {
			const char *start = title	? title
					    : paragraph ? paragraph
							: line.p;

			if (last)
				last->end = MIN(last->end, start);
			PUSH(*out,
			     (struct record){
				     start, end, url,
				     title ||
					     span_ends(span_trim(line),
						       "\">") ||
					     !span_in_any_case(
						     key, "url uri link") });
			first = key;
			title = paragraph = NULL;
		} else if (is_rule(line)) {
			if (last)
				last->end = MIN(last->end, line.p);
			title = NULL;
			paragraph = text.p;
		} else if (!span_trim(line).n) {
			paragraph = text.p;
		}
	}
	/* Whose the text is from here on is not known. */
	if (out->n > RECORDS_MAX)
		out->n--;
}

static bool cut_records(struct answer_parts *out, struct span text,
			struct buf *rest)
{
	struct records records = { 0 };
	const char *at = text.p;

	find_records(text, &records);
	if (!records.n || (records.n == 1 && !records.v->sure)) {
		free(records.v);
		return false;
	}
	EACH (r, records) {
		buf_add(rest, (struct span){ at, (size_t)(r->start - at) });
		parts_add_line(
			out, page_part(out, r->url),
			(struct span){ r->start, (size_t)(r->end - r->start) });
		at = r->end;
	}
	buf_add(rest, span_skip(text, (size_t)(at - text.p)));
	free(records.v);
	return true;
}

/* DeepWiki answers from the wiki of one repository, and says which at the end.
 */
static bool cut_wiki(struct answer_parts *out, struct span text)
{
	static const char footer[] = "View this search on DeepWiki: ";
	struct span end = span_skip(text, text.n - MIN(text.n, 4096));
	struct span url = span_trim(span_between(end, footer, "\n"));
	struct span wiki =
		span_word(span_between(end, "](/wiki/", ")"), "/._-");
	char *page;

	if (!span_starts(url, "https://deepwiki.com/") || !is_page(url))
		return false;
	page = wiki.n ? xformat("https://deepwiki.com/%.*s", (int)wiki.n,
				wiki.p)
		      : span_dup(url);
	parts_add_line(out, parts_find(out, SOURCE_WEB, page), text);
	free(page);
	return true;
}

void cut_pages(struct answer_parts *out, bool search, struct span text,
	       json_object *data, struct buf *rest)
{
	struct buf strings = { 0 };
	size_t before = out->n;

	/* JSON without pages may only be a wrapper around the text. */
	if (data)
		cut_data(out, data, false, &strings);
	if (data || cut_embedded(out, text, &strings))
		text = buf_span(&strings);
	if (out->n > before || !span_has(text, "://"))
		buf_add(rest, text);
	else if (!cut_wiki(out, text) &&
		 (has_link_list(text) || !cut_records(out, text, rest)))
		cut_summary(out, search, text, rest);
	buf_release(&strings);
}
