#include "scanner/tree/frontmatter.h"

#include "scanner/base/document.h"
#include "scanner/base/utf8.h"
#include "scanner/text/plain.h"

#define FIELDS "name description"
#define BLOCK_MAX 65536
#define NAME_LENGTH_MAX 255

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

/* `first` is the line that the block starts on. */
static void read_block(struct frontmatter *f, struct span block, size_t first)
{
	struct buf valid = { 0 }, repaired = { 0 };
	struct document d;
	size_t line;

	utf8_repair(&valid, span_take(block, BLOCK_MAX));
	d = document_yaml(buf_span(&valid), FIELDS);
	line = d.line;
	for (enum frontmatter_fault fault = FAULT_COLON;
	     !d.root && fault < FAULT_YAML; fault++) {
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

static void check_fields(struct frontmatter *f)
{
	json_object *name = json_get(f->fields, "name");
	json_object *description = json_get(f->fields, "description");
	struct span text =
		span_trim(span_of(name ? json_object_get_string(name) : NULL));

	if (text.n && text.n <= NAME_LENGTH_MAX)
		f->name = span_dup(text);
	fault_if(f, FAULT_NO_NAME, !text.n);
	fault_if(f, FAULT_ODD_NAME, name && !json_str(name, ""));
	fault_if(f, FAULT_NO_DESCRIPTION, !description);
	fault_if(f, FAULT_ODD_DESCRIPTION,
		 description && !json_str(description, ""));
	fault_if(f, FAULT_EMPTY_DESCRIPTION,
		 json_str(description, "") &&
			 !span_trim(json_text(description, "")).n);
}

void frontmatter_parse(struct frontmatter *f, struct span bytes)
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
		fault_if(f, FAULT_LATE, number > 1 || !span_starts(line, "-"));
		first = ++number;
		for (block = span_take(rest, 0);
		     !closed && span_line(&rest, &line); number++) {
			closed = span_starts(line, "---") &&
				 span_trim(line).n == 3;
			block.n += closed ? 0 : line.n;
		}
		fault_if(f, FAULT_UNCLOSED, !closed);
		f->body = closed ? number : 1;
		read_block(f, block, first);
	}
	check_fields(f);
	buf_release(&scratch);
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
