#include "scanner/check/commands.h"

#include "scanner/base/table.h"
#include "scanner/base/utf8.h"

/* Keys whose value is a command line, its words, or a hook's prompt. */
#define KEYS                                                                  \
	"command commandWindows bash powershell notify prompt apiKeyHelper "  \
	"awsAuthRefresh awsCredentialExport headersHelper otelHeadersHelper " \
	"discoveryCommand callCommand toolDiscoveryCommand toolCallCommand "  \
	"shellCommandPrefix"

/* The lines on which one string is written. */
struct occurrences {
	VEC(size_t) lines;
	size_t next;
};

struct command_search {
	struct set_commands *out;
	struct span source;
	struct table strings; /* of struct occurrences */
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

static void note_strings(struct command_search *s, struct span line,
			 size_t number)
{
	struct buf text = { 0 };

	while (line.n) {
		char quote = *line.p;
		struct occurrences *o;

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
		if (!(o = table_get(&s->strings, buf_span(&text))))
			table_put(&s->strings, buf_span(&text),
				  o = xcalloc(1, sizeof(*o)));
		PUSH(o->lines, number);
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

static void search(struct command_search *s, json_object *o)
{
	JSON_EACH (it, o)
		search(s, it.v);
	JSON_FIELDS (field, o) {
		struct set_command c = { 0 };
		struct span longest = { 0 };

		if (str_in(field.key, KEYS))
			add_words(&c.text, field.val, &longest);
		if (longest.n) {
			add_words(&c.text, json_get(o, "args"), &longest);
			c.line = line_of(s, longest);
			PUSH(*s->out, c);
		} else {
			buf_release(&c.text);
		}
		search(s, field.val);
	}
}

static void free_occurrences(void *o)
{
	free(((struct occurrences *)o)->lines.v);
	free(o);
}

void set_commands_find(struct set_commands *out, json_object *root,
		       struct span source)
{
	struct command_search s = { .out = out, .source = source };

	search(&s, root);
	table_release(&s.strings, free_occurrences);
}

void set_commands_release(struct set_commands *list)
{
	EACH (c, *list)
		buf_release(&c->text);
	free(list->v);
	*list = (struct set_commands){ 0 };
}
