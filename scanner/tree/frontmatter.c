#include "scanner/tree/frontmatter.h"

#include "scanner/base/document.h"
#include "scanner/base/utf8.h"
#include "scanner/text/plain.h"

#define FIELDS "name description"
#define BLOCK_MAX 65536
#define NAME_LENGTH_MAX 255
#define BLANKS " \t\r\n"

static const struct {
	const char *name, *text;
} faults[FAULTS] = {
	{ "utf-16", "it is saved as UTF-16, not UTF-8" },
	{ "encoding", "it is not valid UTF-8" },
	{ "bom", "a byte order mark comes before the ---" },
	{ "missing", "it has no front matter" },
	{ "late", "blank space comes before the ---" },
	{ "unclosed", "its front matter has no closing ---" },
	{ "colon", "a value with ': ' in it is not in quotes" },
	{ "indicator",
	  "a value that starts with a YAML mark is not in quotes" },
	{ "yaml", "its front matter is not valid YAML" },
	{ "repeated-key", "its front matter has a key twice" },
	{ "repeated-field",
	  "its front matter has the name or description twice" },
	{ "no-name", "its front matter has no name" },
	{ "odd-name", "its name is not a string" },
	{ "no-description", "its front matter has no description" },
	{ "empty-description", "its description is empty" },
	{ "odd-description", "its description is not a string" },
	{ "odd-field", "a field of its front matter has the wrong type" },
};

enum frontmatter_fault frontmatter_fault_named(const char *name)
{
	enum frontmatter_fault fault = 0;

	while (fault < FAULTS && !str_eq(name, faults[fault].name))
		fault++;
	return fault;
}

const char *frontmatter_fault_text(enum frontmatter_fault fault)
{
	return faults[fault].text;
}

static void fault_if(struct frontmatter *f, enum frontmatter_fault fault,
		     bool condition)
{
	f->faults |= (unsigned)condition << fault;
}

/* Splits a line such as "key: value", if it is one and is not indented. */
static bool split_pair(struct span line, struct span *key, struct span *value)
{
	*key = span_take(line, span_find(line, ":"));
	*value = span_trim(span_skip(line, key->n + 1));
	return key->n && key->n < line.n && is_alnum(key->p[0]);
}

/*
 * Replaces `out` with the block, quoting the values that a lenient harness
 * would. Returns the number of the first line that was changed.
 */
static size_t repair(struct buf *out, struct span block,
		     enum frontmatter_fault fault)
{
	struct span line, key, value;
	size_t first = 0;

	buf_resize(out, 0);
	for (size_t number = 1; span_line(&block, &line); number++) {
		bool pair = split_pair(line, &key, &value) && value.n;
		bool mark = pair && is_one_of(value.p[0], "[{@`*&!%");
		bool colon = pair && !mark && !is_one_of(value.p[0], "\"'|>") &&
			     (span_has(value, ": ") || span_ends(value, ":"));

		if (!colon && !(mark && fault == FAULT_INDICATOR)) {
			buf_add(out, line);
			continue;
		}
		buf_addf(out, "%.*s: >-\n %.*s\n", (int)key.n, key.p,
			 (int)value.n, value.p);
		first = first ? first : number;
	}
	return first;
}

/* Reads "key: value" lines one by one, from a block that is not YAML. */
static json_object *read_lines(struct span block)
{
	json_object *fields = json_object_new_object();
	struct span line, key, value;

	while (span_line(&block, &line)) {
		char *name;

		if (!split_pair(line, &key, &value))
			continue;
		if (span_starts(value, "\""))
			value = span_between(value, "\"", "\"");
		else if (span_starts(value, "'"))
			value = span_between(value, "'", "'");
		else
			value = span_trim(
				span_take(value, span_find(value, " #")));
		name = span_dup(span_trim(key));
		json_set(fields, name, json_string(value));
		free(name);
	}
	return fields;
}

int dialect_read(struct dialect *d, const struct yaml *map)
{
	*d = (struct dialect){ .known = map };
	if (map &&
	    (yaml_check_keys(map, "closing quote tabs one_line texts maps") ||
	     yaml_choice(map, "closing", "line indented anywhere",
			 &d->closing) ||
	     pattern_add(&d->quote, yaml_get(map, "quote")) ||
	     yaml_flag(map, "tabs", &d->tabs) ||
	     yaml_flag(map, "one_line", &d->one_line) ||
	     yaml_strings(yaml_get(map, "texts"), &d->texts) ||
	     yaml_strings(yaml_get(map, "maps"), &d->maps)))
		return -1;
	return 0;
}

void dialect_release(struct dialect *d)
{
	pattern_release(&d->quote);
	strings_release(&d->texts);
	strings_release(&d->maps);
}

static bool types_fit(const struct dialect *d, json_object *fields)
{
	EACH (key, d->texts)
		if (json_object_is_type(json_get(fields, *key),
					json_type_array) ||
		    json_object_is_type(json_get(fields, *key),
					json_type_object))
			return false;
	EACH (key, d->maps)
		if (json_get(fields, *key) &&
		    !json_object_is_type(json_get(fields, *key),
					 json_type_object))
			return false;
	return true;
}

bool dialect_matters(const struct dialect *d, const struct frontmatter *f)
{
	unsigned syntax = (1U << (FAULT_YAML + 1)) - (1U << FAULT_LATE);

	if (!d->known || !f->fields)
		return false;
	return ((f->faults & syntax) ||
		(!f->name && !(f->faults >> FAULT_NO_NAME & 1)) ||
		f->inner_dashes || !types_fit(d, f->fields) ||
		(d->one_line && f->name && strpbrk(f->name, BLANKS)));
}

static void mend_line(struct buf *out, struct span line,
		      const struct dialect *d)
{
	struct span key, value;
	size_t at;

	line.n -= span_ends(line, "\n");
	for (; d->tabs && span_starts(line, "\t"); line = span_skip(line, 1))
		buf_adds(out, "  ");
	if (pattern_search(&d->quote, line, &at) != PATTERN_MATCHED) {
		buf_add(out, line);
		return;
	}
	split_pair(line, &key, &value);
	buf_add(out, key);
	buf_adds(out, ": '");
	for (size_t i = 0; i < value.n; i++)
		buf_add(out, value.p[i] == '\''
				     ? span_of("''")
				     : span_take(span_skip(value, i), 1));
	buf_adds(out, "'");
}

/* Reads a block of valid UTF-8, and if that fails, reads it again mended. */
static struct document read_in_dialect(struct frontmatter *f, struct span block,
				       const struct dialect *dialect)
{
	struct document d = document_yaml(block, FIELDS);
	struct buf mended = { 0 };
	struct span line;

	if (d.root && types_fit(dialect, d.root))
		return d;
	json_object_put(d.root);
	while (span_line(&block, &line)) {
		mend_line(&mended, line, dialect);
		buf_adds(&mended, "\n");
	}
	d = document_yaml(buf_span(&mended), FIELDS);
	fault_if(f, FAULT_ODD_FIELD, !types_fit(dialect, d.root));
	buf_release(&mended);
	return d;
}

/* `first` is the line that the block starts on. */
static void read_block(struct frontmatter *f, struct span block, size_t first,
		       const struct dialect *dialect)
{
	struct buf valid = { 0 }, repaired = { 0 };
	struct document d;
	size_t line;

	utf8_repair(&valid, span_take(block, BLOCK_MAX));
	d = dialect->known ? read_in_dialect(f, buf_span(&valid), dialect)
			   : document_yaml(buf_span(&valid), FIELDS);
	line = d.line;
	for (enum frontmatter_fault fault = FAULT_COLON;
	     !d.root && !dialect->known && fault < FAULT_YAML; fault++) {
		size_t changed = repair(&repaired, buf_span(&valid), fault);

		d = document_yaml(buf_span(&repaired), FIELDS);
		fault_if(f, fault, d.root);
		line = d.root ? changed : line;
	}
	f->line = line ? first + line - 1 : 0;
	fault_if(f, FAULT_YAML, !d.root);
	fault_if(f, FAULT_REPEATED_KEY, d.repeats_key);
	fault_if(f, FAULT_REPEATED_FIELD, d.repeats_watched);
	f->fields = d.root ? d.root : read_lines(buf_span(&valid));
	buf_release(&valid);
	buf_release(&repaired);
}

static void squeeze_blanks(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++)
		if (!is_one_of(*from, BLANKS))
			*to++ = *from;
		else if (!is_one_of(from[1], BLANKS))
			*to++ = ' ';
	*to = '\0';
}

static void check_fields(struct frontmatter *f, const struct dialect *d)
{
	json_object *name = json_get(f->fields, "name");
	json_object *description = json_get(f->fields, "description");
	struct span text =
		span_trim(span_of(name ? json_object_get_string(name) : NULL));

	if (text.n && (text.n <= NAME_LENGTH_MAX || d->known))
		f->name = span_dup(span_take(text, NAME_LENGTH_MAX));
	if (f->name && d->one_line)
		squeeze_blanks(f->name);
	fault_if(f, FAULT_NO_NAME, !text.n);
	fault_if(f, FAULT_ODD_NAME, name && !json_str(name, ""));
	fault_if(f, FAULT_NO_DESCRIPTION, !description);
	fault_if(f, FAULT_ODD_DESCRIPTION,
		 description && !json_str(description, ""));
	fault_if(f, FAULT_EMPTY_DESCRIPTION,
		 json_str(description, "") &&
			 !span_trim(json_text(description, "")).n);
}

/* Where the closing "---" starts in a line, or line.n. */
static size_t find_closing(struct span line, enum closing closing)
{
	if (closing == CLOSING_ANYWHERE)
		return span_find(line, "---");
	return span_is(span_trim(line), "---") &&
			       (closing == CLOSING_INDENTED || line.p[0] == '-')
		       ? 0
		       : line.n;
}

void frontmatter_parse_as(struct frontmatter *f, struct span bytes,
			  const struct dialect *d)
{
	struct buf scratch = { 0 };
	struct span rest = plain_decode(bytes, &scratch), line = { 0 }, block;
	size_t number = 0, first;
	bool closed = false;

	*f = (struct frontmatter){ .body = 1 };
	fault_if(f, FAULT_UTF16, scratch.n);
	fault_if(f, FAULT_BOM, !scratch.n && rest.n < bytes.n);
	fault_if(f, FAULT_ENCODING, utf8_valid_length(rest) < rest.n);
	while (!span_trim(line).n && span_line(&rest, &line))
		number++;
	if (!span_is(span_trim(line), "---")) {
		f->faults |= 1U << FAULT_MISSING;
		f->bare_returns = span_starts(line, "---\r");
	} else {
		fault_if(f, FAULT_LATE,
			 number > 1 || (d->closing != CLOSING_INDENTED &&
					!span_starts(line, "-")));
		first = ++number;
		for (block = span_take(rest, 0);
		     !closed && span_line(&rest, &line); number++) {
			size_t kept = find_closing(line, d->closing);

			closed = kept < line.n;
			block.n += kept;
		}
		f->inner_dashes = span_has(block, "---");
		fault_if(f, FAULT_UNCLOSED, !closed);
		f->body = closed ? number : 1;
		read_block(f, block, first, d);
	}
	check_fields(f, d);
	buf_release(&scratch);
}

void frontmatter_parse(struct frontmatter *f, struct span bytes)
{
	static const struct dialect none;

	frontmatter_parse_as(f, bytes, &none);
}

void frontmatter_release(struct frontmatter *f)
{
	json_object_put(f->fields);
	free(f->name);
}

char *frontmatter_name(struct span bytes)
{
	struct frontmatter f;

	frontmatter_parse(&f, span_take(bytes, BLOCK_MAX));
	json_object_put(f.fields);
	return f.name;
}
