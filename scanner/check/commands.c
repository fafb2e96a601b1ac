#include "scanner/check/commands.h"

#include "scanner/base/table.h"
#include "scanner/base/utf8.h"

/* Keys whose value is a command line, its words, or a hook's prompt. */
#define KEYS                                                                  \
	"command commandWindows bash powershell notify prompt apiKeyHelper "  \
	"awsAuthRefresh awsCredentialExport headersHelper otelHeadersHelper " \
	"discoveryCommand callCommand toolDiscoveryCommand toolCallCommand "  \
	"shellCommandPrefix"

/* A key or a value that refuses what it names, or has the user asked. */
#define REFUSALS                                                       \
	"ask blocked deny denied deniedTools disallowedTools exclude " \
	"excluded excludeTools hard_deny soft_deny"

/* Of a key, so many bytes are written out with each setting below it. */
#define KEY_SHOWN 100

/* The lines on which one string or key is written. */
struct occurrences {
	VEC(size_t) lines;
	size_t next;
};

struct command_search {
	struct set_commands *out;
	struct span source;
	enum settings_syntax syntax;
	struct table strings;  /* of struct occurrences */
	VEC(const char *) way; /* the keys so far, and NULL for each list */
};

/* Moves one escape, which `rest` starts with, to `out`. */
static void take_escape(struct span *rest, struct buf *out)
{
	static const char letters[] = "bfnrt", bytes[] = "\b\f\n\r\t";
	char c = rest->p[1];
	int32_t code = 0;

	*rest = span_skip(*rest, 2);
	for (int i = 0; c == 'u' && i < 4 && rest->n; i++) {
		code = code * 16 + MAX(hex_value(*rest->p), 0);
		*rest = span_skip(*rest, 1);
	}
	if (c == 'u')
		utf8_add(out, code);
	else if (is_one_of(c, letters))
		buf_addc(out, bytes[strchr(letters, c) - letters]);
	else
		buf_addc(out, c);
}

static void note_string(struct command_search *s, struct span text,
			size_t number)
{
	struct occurrences *o = table_get(&s->strings, text);

	if (!o)
		table_put(&s->strings, text, o = xcalloc(1, sizeof(*o)));
	PUSH(o->lines, number);
}

static void note_strings(struct command_search *s, struct span line,
			 size_t number)
{
	struct span key = span_word(span_trim(line), "_-");
	struct buf text = { 0 };

	if (key.n &&
	    span_starts(span_trim(span_skip(span_trim(line), key.n)), "="))
		note_string(s, key, number);
	while (line.n) {
		char quote = *line.p;

		line = span_skip(line, 1);
		if (!is_one_of(quote, "\"'"))
			continue;
		buf_resize(&text, 0);
		while (line.n && *line.p != quote) {
			if (quote == '"' && *line.p == '\\' && line.n > 1) {
				take_escape(&line, &text);
				continue;
			}
			buf_addc(&text, *line.p);
			line = span_skip(line, 1);
		}
		line = span_skip(line, 1);
		note_string(s, buf_span(&text), number);
	}
	buf_release(&text);
}

/* The parsers keep no positions, so a value is looked for in the source. */
static size_t line_of(struct command_search *s, struct span value)
{
	struct span rest = s->source, line, first = span_trim(value);
	struct occurrences *o;
	const char *at;
	size_t number = 1;

	if (!s->strings.n)
		for (size_t n = 1; span_cut(&rest, '\n', &line); n++)
			note_strings(s, line, n);
	if ((o = table_get(&s->strings, value)))
		return o->lines.v[o->next++ % o->lines.n];
	first = span_take(first, span_find(first, "\n"));
	at = memmem(s->source.p, s->source.n, first.p, first.n);
	for (const char *c = s->source.p; at && c < at; c++)
		number += *c == '\n';
	return number;
}

static void add_words(struct buf *text, json_object *value,
		      struct span *longest)
{
	struct span word = json_text(value, "");

	if (word.n && text->n)
		buf_addc(text, ' ');
	buf_add(text, word);
	if (word.n > longest->n)
		*longest = word;
	JSON_EACH (it, value)
		add_words(text, it.v, longest);
}

static bool has_room(struct command_search *s)
{
	s->out->limited = s->out->n == SET_COMMANDS_MAX;
	return !s->out->limited;
}

/* Returns whether the field is a command. */
static bool add_command(struct command_search *s, json_object *o,
			const struct json_field *field)
{
	struct set_command c = { 0 };
	struct span longest = { 0 };

	if (str_in(field->key, KEYS))
		add_words(&c.text, field->val, &longest);
	/* A permission for the tool of that name is no command. */
	if (!longest.n || span_is(buf_span(&c.text), "allow") || !has_room(s)) {
		buf_release(&c.text);
		return false;
	}
	add_words(&c.text, json_get(o, "args"), &longest);
	c.line = line_of(s, longest);
	PUSH(*s->out, c);
	return true;
}

/* As {"a": {"b": ["c"]}} or a.b = ["c"], however the file is laid out. */
static void write_setting(const struct command_search *s, json_object *value,
			  struct buf *out)
{
	bool toml = s->syntax == SETTINGS_TOML;
	size_t dotted = 0;

	for (; toml && dotted < s->way.n && s->way.v[dotted]; dotted++)
		buf_addf(out, "%s%.*s", dotted ? "." : "", KEY_SHOWN,
			 s->way.v[dotted]);
	buf_adds(out, dotted ? " = " : "");
	for (size_t i = dotted; i < s->way.n; i++)
		if (s->way.v[i])
			buf_addf(out,
				 toml ? "{%.*s = " : "{\"%.*s\": ", KEY_SHOWN,
				 s->way.v[i]);
		else
			buf_addc(out, '[');
	if (json_str(value, "")) {
		buf_addc(out, '"');
		buf_add(out, json_text(value, ""));
		buf_addc(out, '"');
	} else {
		buf_adds(out, json_object_get_string(value));
	}
	for (size_t i = s->way.n; i > dotted; i--)
		buf_addc(out, s->way.v[i - 1] ? '}' : ']');
}

static void add_setting(struct command_search *s, json_object *value)
{
	struct set_command c = { .is_setting = true };
	struct span text = json_text(value, "");
	size_t last = s->way.n;

	if (!s->syntax || span_in(text, REFUSALS) || !has_room(s))
		return;
	while (!text.n && last)
		text = span_of(s->way.v[--last]);
	write_setting(s, value, &c.text);
	c.line = line_of(s, text);
	PUSH(*s->out, c);
}

static bool has_command(json_object *o)
{
	return json_str(o, "command") || json_count(json_get(o, "command"));
}

/* Below a command or a refusal, values are not `settings`. */
static void search(struct command_search *s, json_object *o, bool settings)
{
	if (settings && o && !json_is_map(o) &&
	    !json_object_is_type(o, json_type_array))
		add_setting(s, o);
	PUSH(s->way, NULL);
	JSON_EACH (it, o)
		search(s, it.v, settings);
	JSON_FIELDS (field, o) {
		bool taken = add_command(s, o, &field) ||
			     (str_eq(field.key, "args") && has_command(o));

		s->way.v[s->way.n - 1] = field.key;
		search(s, field.val,
		       settings && !taken && !str_in(field.key, REFUSALS));
	}
	s->way.n--;
}

static void free_occurrences(void *o)
{
	free(((struct occurrences *)o)->lines.v);
	free(o);
}

void set_commands_find(struct set_commands *out, json_object *root,
		       struct span source, enum settings_syntax syntax)
{
	struct command_search s = { .out = out,
				    .source = source,
				    .syntax = syntax };

	search(&s, root, true);
	free(s.way.v);
	table_release(&s.strings, free_occurrences);
}

void set_commands_release(struct set_commands *list)
{
	EACH (c, *list)
		buf_release(&c->text);
	free(list->v);
	*list = (struct set_commands){ 0 };
}
