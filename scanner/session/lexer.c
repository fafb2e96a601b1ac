#include "scanner/session/lexer.h"

/* What a variable can add to a word, so that doubling one gets nowhere. */
#define VALUE_MAX 4096
#define COMMANDS_MAX 16

void shell_word_release(struct shell_word *w)
{
	buf_release(&w->text);
	free(w->commands.v);
	strings_release(&w->choices);
	*w = (struct shell_word){ 0 };
}

static bool eat(struct span *s, const char *text)
{
	if (!span_starts(*s, text))
		return false;
	*s = span_skip(*s, strlen(text));
	return true;
}

static void add_command(struct shell_word *w, struct span command)
{
	if (w->commands.n < COMMANDS_MAX)
		PUSH(w->commands, command);
}

/* After "$(": reads tokens to find the ")" that belongs to it. */
static void take_command(struct lexer *l, struct span *s)
{
	struct lexer inner = { .rest = *s, .depth = l->depth + 1 };
	struct span command = *s;

	if (inner.depth > SHELL_DEPTH_MAX)
		inner.rest = span_skip(*s, s->n);
	for (int open = 1; open;) {
		lexer_next(&inner);
		open += (inner.token == TOKEN_OPEN) -
			(inner.token == TOKEN_CLOSE);
		if (inner.token == TOKEN_END)
			break;
	}
	command.n -= inner.rest.n + (inner.token == TOKEN_CLOSE);
	*s = inner.rest;
	shell_word_release(&inner.word);
	add_command(&l->word, command);
	buf_addc(&l->word.text, WORD_UNKNOWN);
}

/* The harness's folders are as likely to be named in our environment. */
static bool add_variable(struct lexer *l, struct span name)
{
	const struct shell_word *value =
		l->variables ? table_get(l->variables, name) : NULL;

	if (value) {
		buf_add(&l->word.text,
			span_take(buf_span(&value->text), VALUE_MAX));
		EACH (command, value->commands)
			add_command(&l->word, *command);
		for (size_t i = l->word.choices.n; i < value->choices.n; i++)
			strings_add(&l->word.choices, value->choices.v[i]);
		return true;
	}
	if (span_ends(name, "HOME") || span_ends(name, "_DIR")) {
		char *key = span_dup(name);
		const char *path = getenv(key);

		free(key);
		buf_adds(&l->word.text, path);
		return path;
	}
	return false;
}

static void take_expanding(struct lexer *l, struct span *s, char end);

static void take_variable(struct lexer *l, struct span *s)
{
	bool braces = eat(s, "{");
	struct span name = span_take(*s, 0), modifier = { 0 };

	while (name.n < s->n && (is_alnum(s->p[name.n]) || s->p[name.n] == '_'))
		name.n++;
	*s = span_skip(*s, name.n);
	if (braces)
		span_cut(s, '}', &modifier);
	if (!braces && !name.n) {
		buf_addc(&l->word.text, '$');
	} else if (eat(&modifier, ":-")) {
		if (!add_variable(l, name) && l->depth < SHELL_DEPTH_MAX) {
			l->depth++;
			take_expanding(l, &modifier, '\0');
			l->depth--;
		}
	} else if (modifier.n || !add_variable(l, name)) {
		buf_addc(&l->word.text, WORD_UNKNOWN);
	}
}

/* Takes a $name, $(command) or `command`, if one is next. */
static bool take_expansion(struct lexer *l, struct span *s)
{
	struct span command;

	if (eat(s, "$(")) {
		take_command(l, s);
	} else if (eat(s, "$")) {
		take_variable(l, s);
	} else if (eat(s, "`")) {
		if (span_cut(s, '`', &command))
			add_command(&l->word, command);
		buf_addc(&l->word.text, WORD_UNKNOWN);
	} else {
		return false;
	}
	return true;
}

static void take_char(struct lexer *l, struct span *s)
{
	buf_add(&l->word.text, span_take(*s, 1));
	*s = span_skip(*s, 1);
}

/* As between double quotes, up to `end` or the end of `s`. */
static void take_expanding(struct lexer *l, struct span *s, char end)
{
	while (s->n && s->p[0] != end) {
		if (s->n > 1 && s->p[0] == '\\' && is_one_of(s->p[1], "$`\"\\"))
			*s = span_skip(*s, 1);
		else if (take_expansion(l, s))
			continue;
		take_char(l, s);
	}
	*s = span_skip(*s, 1);
}

/* After "$'". Escapes stay, as they do for printf. */
static void take_c_string(struct lexer *l, struct span *s)
{
	while (s->n && !eat(s, "'")) {
		if (s->p[0] == '\\')
			take_char(l, s);
		take_char(l, s);
	}
}

static void take_word(struct lexer *l)
{
	struct span *s = &l->rest, piece;

	while (s->n && is_one_of(s->p[0], " \t"))
		*s = span_skip(*s, 1);
	if (eat(s, "<(") || eat(s, ">("))
		take_command(l, s);
	while (s->n && !is_one_of(s->p[0], " \t\r\n|&;()<>")) {
		l->word.quoted |= is_one_of(s->p[0], "'\"\\");
		if (eat(s, "'")) {
			if (span_cut(s, '\'', &piece))
				buf_add(&l->word.text, piece);
		} else if (eat(s, "$'")) {
			take_c_string(l, s);
		} else if (eat(s, "\"")) {
			take_expanding(l, s, '"');
		} else if (!eat(s, "\\\n") && !take_expansion(l, s)) {
			eat(s, "\\");
			take_char(l, s);
		}
	}
}

/* After "<<". The document starts on the next line, or after an earlier one. */
static void take_document(struct lexer *l)
{
	struct span rest, body, line;
	struct shell_word end;

	eat(&l->rest, "-");
	take_word(l);
	end = l->word;
	l->word = (struct shell_word){ 0 };
	rest = span_skip(l->rest,
			 l->after_documents > l->rest.p
				 ? (size_t)(l->after_documents - l->rest.p)
				 : span_find(l->rest, "\n") + 1);
	body = span_take(rest, 0);
	while (span_line(&rest, &line) &&
	       !span_eq(span_trim(line), buf_span(&end.text)))
		body.n += line.n;
	l->after_documents = rest.p;
	if (end.quoted)
		buf_add(&l->word.text, body);
	else
		take_expanding(l, &body, '\0');
	shell_word_release(&end);
}

static enum token take_redirection(struct lexer *l)
{
	struct span s = l->rest;
	bool numbered = is_digit(s.p[0]), other = numbered && s.p[0] > '1';
	enum token token;

	s = span_skip(s, numbered || s.p[0] == '&');
	if (span_starts(s, "<(") || span_starts(s, ">("))
		return TOKEN_END;
	if (eat(&s, "<<<")) {
		token = TOKEN_HERE;
	} else if (eat(&s, "<<")) {
		l->rest = s;
		take_document(l);
		return TOKEN_HERE;
	} else if (eat(&s, ">&") || eat(&s, "<&")) {
		token = TOKEN_OTHER;
	} else if (eat(&s, ">>")) {
		token = TOKEN_APPEND;
	} else if (eat(&s, ">|") || eat(&s, ">")) {
		token = TOKEN_WRITE;
	} else if (eat(&s, "<")) {
		token = TOKEN_READ;
	} else {
		return TOKEN_END;
	}
	l->rest = s;
	take_word(l);
	return other ? TOKEN_OTHER : token;
}

static enum token take_token(struct lexer *l)
{
	struct span *s = &l->rest;
	enum token token;

	while (eat(s, " ") || eat(s, "\t") || eat(s, "\r") || eat(s, "\\\n"))
		continue;
	if (span_starts(*s, "#"))
		*s = span_skip(*s, span_find(*s, "\n"));
	if (!s->n)
		return TOKEN_END;
	if (eat(s, "\n")) {
		if (l->after_documents > s->p)
			*s = span_skip(*s, (size_t)(l->after_documents - s->p));
		return TOKEN_NEXT;
	}
	if ((token = take_redirection(l)) != TOKEN_END)
		return token;
	if (eat(s, "||") || eat(s, "&&") || eat(s, ";") || eat(s, "&"))
		return TOKEN_NEXT;
	if (eat(s, "|&") || eat(s, "|"))
		return TOKEN_PIPE;
	if (eat(s, "("))
		return TOKEN_OPEN;
	if (eat(s, ")"))
		return TOKEN_CLOSE;
	take_word(l);
	return TOKEN_WORD;
}

void lexer_next(struct lexer *l)
{
	shell_word_release(&l->word);
	l->token = take_token(l);
}
