#include "scanner/shell/lexer.h"

#include "scanner/text/secret.h"

/* The most that a variable adds to a word. It stops growth by doubling. */
#define VALUE_MAX (64 * (size_t)1024)
#define COMMANDS_MAX 16

void shell_word_release(struct shell_word *w)
{
	buf_release(&w->text);
	free(w->commands.v);
	flow_release(&w->flow);
	*w = (struct shell_word){ 0 };
}

bool lexer_spend(struct lexer *l, size_t bytes)
{
	*l->budget -= MIN(bytes, *l->budget);
	return *l->budget;
}

bool lexer_at(const struct lexer *l, const char *keywords)
{
	return l->token == TOKEN_WORD && !l->word.quoted &&
	       span_in(buf_span(&l->word.text), keywords);
}

/* Moves past `text` if `s` starts with it. */
static bool eat(struct span *s, const char *text)
{
	if (!span_starts(*s, text))
		return false;
	*s = span_skip(*s, strlen(text));
	return true;
}

static void add_command(struct lexer *l, struct span command)
{
	if (l->word.commands.n < COMMANDS_MAX)
		PUSH(l->word.commands, command);
	else
		*l->cut = true;
}

/* After `open`: takes the text up to the `close` that belongs to it. */
static struct span take_nested(struct span *s, char open, char close)
{
	struct span body = span_take(*s, 0);

	for (size_t depth = 1; body.n < s->n; body.n++) {
		depth += s->p[body.n] == open;
		if (s->p[body.n] == close && !--depth)
			break;
	}
	*s = span_skip(*s, body.n + 1);
	return body;
}

/* After "$(": reads tokens to find the ")" that belongs to it. */
static void take_command(struct lexer *l, struct span *s)
{
	struct lexer inner = { .rest = *s,
			       .budget = l->budget,
			       .cut = l->cut,
			       .depth = l->depth + 1 };
	struct span command = *s;
	size_t open = 1, cases = 0;

	if (inner.depth > SHELL_DEPTH_MAX) {
		inner.rest = span_skip(*s, s->n);
		*l->cut = true;
	}
	do {
		bool first = inner.token != TOKEN_WORD ||
			     lexer_at(&inner, "do then else {");

		lexer_next(&inner);
		cases += first && lexer_at(&inner, "case");
		cases -= cases && lexer_at(&inner, "esac");
		/* The patterns of a case end in a ")" that closes nothing. */
		open += !cases && inner.token == TOKEN_OPEN;
		open -= !cases && inner.token == TOKEN_CLOSE;
	} while (open && inner.token != TOKEN_END);
	command.n -= inner.rest.n + (inner.token == TOKEN_CLOSE);
	*s = inner.rest;
	shell_word_release(&inner.word);
	add_command(l, command);
}

/*
 * Adds a variable's value, or returns false if the value is unknown. A variable
 * that names a folder is taken from this process's environment, which is likely
 * to agree with the harness's.
 */
static bool add_variable(struct lexer *l, struct span name)
{
	const struct shell_word *value =
		l->variables ? table_get(l->variables, name) : NULL;

	if (value) {
		struct span text = span_take(buf_span(&value->text), VALUE_MAX);

		*l->cut |= text.n < value->text.n;
		if (lexer_spend(l, text.n + flow_size(&value->flow))) {
			buf_add(&l->word.text, text);
			flow_add(&l->word.flow, &value->flow);
		}
		return true;
	}
	if (span_ends(name, "HOME") || span_ends(name, "_DIR")) {
		char *key = span_dup(name);
		struct span path = span_of(getenv(key));

		free(key);
		buf_add(&l->word.text, path);
		return path.n;
	}
	return false;
}

static void take_expanding(struct lexer *l, struct span *s, bool quoted);

static struct span take_name(struct span *s)
{
	struct span name = span_word(*s, "_");

	if (!name.n && s->n && is_one_of(s->p[0], "@*#?$!-"))
		name.n++;
	*s = span_skip(*s, name.n);
	return name;
}

static void take_variable(struct lexer *l, struct span *s)
{
	bool braces = eat(s, "{");
	struct span modifier = braces ? take_nested(s, '{', '}') : span_of("");
	struct span name = take_name(braces ? &modifier : s);
	bool fallback = eat(&modifier, ":-") || eat(&modifier, ":=");

	if (!braces && !name.n) {
		buf_addc(&l->word.text, '$');
		return;
	}
	if ((fallback || !modifier.n) && add_variable(l, name))
		return;
	*l->cut |= fallback && l->depth >= SHELL_DEPTH_MAX;
	if (!fallback || secret_named(name) || l->depth >= SHELL_DEPTH_MAX) {
		buf_addc(&l->word.text, WORD_UNKNOWN);
		return;
	}
	l->depth++;
	take_expanding(l, &modifier, false);
	l->depth--;
}

/* Takes a $name, $(command), $((sum)) or `command`, if one is next. */
static bool take_expansion(struct lexer *l, struct span *s)
{
	struct span command;

	if (!s->n || !is_one_of(s->p[0], "$`"))
		return false;
	if (span_starts(*s, "$((")) {
		*s = span_skip(*s, 2);
		take_nested(s, '(', ')');
	} else if (eat(s, "$(pwd)")) {
		if (add_variable(l, span_of("PWD")))
			return true;
	} else if (eat(s, "$(mktemp")) {
		/* Any name will do that no other word of the command has. */
		take_nested(s, '(', ')');
		buf_addf(&l->word.text, "/tmp/mktemp.%zu", s->n);
		return true;
	} else if (eat(s, "$(")) {
		take_command(l, s);
	} else if (eat(s, "$")) {
		take_variable(l, s);
		return true;
	} else if (eat(s, "`") && span_cut(s, '`', &command)) {
		add_command(l, command);
	}
	buf_addc(&l->word.text, WORD_UNKNOWN);
	return true;
}

static void take_char(struct lexer *l, struct span *s)
{
	buf_add(&l->word.text, span_take(*s, 1));
	*s = span_skip(*s, 1);
}

/* Reads as in double quotes: to the closing one if `quoted`, or to the end. */
static void take_expanding(struct lexer *l, struct span *s, bool quoted)
{
	while (s->n && *l->budget && !(quoted && eat(s, "\""))) {
		if (s->n > 1 && s->p[0] == '\\' &&
		    is_one_of(s->p[1], quoted ? "$`\\\"" : "$`\\"))
			*s = span_skip(*s, 1);
		else if (eat(s, "\\\n") || take_expansion(l, s))
			continue;
		take_char(l, s);
	}
}

/* Reads the rest of a $'...' string. */
static void take_c_string(struct lexer *l, struct span *s)
{
	while (s->n && !eat(s, "'")) {
		if (eat(s, "\\n")) {
			buf_addc(&l->word.text, '\n');
		} else if (eat(s, "\\t")) {
			buf_addc(&l->word.text, '\t');
		} else {
			eat(s, "\\");
			take_char(l, s);
		}
	}
}

static void take_word(struct lexer *l)
{
	struct span *s = &l->rest, piece;
	struct buf *text = &l->word.text;

	while (s->n && is_one_of(s->p[0], " \t"))
		*s = span_skip(*s, 1);
	if (eat(s, "<(") || eat(s, ">(")) {
		take_command(l, s);
		buf_adds(text, "/dev/fd/63");
	}
	while (s->n && *l->budget && !is_one_of(s->p[0], " \t\r\n|&;()<>")) {
		size_t start = text->n;

		l->word.quoted |= is_one_of(s->p[0], "'\"\\");
		if (eat(s, "'")) {
			if (span_cut(s, '\'', &piece))
				buf_add(text, piece);
		} else if (eat(s, "$'")) {
			take_c_string(l, s);
		} else if (eat(s, "\"")) {
			take_expanding(l, s, true);
		} else if (take_expansion(l, s)) {
			for (size_t i = start; i < text->n; i++)
				if (is_space(text->p[i]))
					text->p[i] = WORD_SPLIT;
		} else if (!eat(s, "\\\n")) {
			eat(s, "\\");
			take_char(l, s);
		}
	}
}

/* Where the line ends. A quoted or escaped newline does not end it. */
static size_t line_length(struct span s)
{
	char quote = 0;
	size_t i = 0;

	for (; i < s.n && (quote || s.p[i] != '\n'); i++) {
		if (s.p[i] == '\\' && quote != '\'')
			i++;
		else if (quote && s.p[i] == quote)
			quote = 0;
		else if (!quote && is_one_of(s.p[i], "'\""))
			quote = s.p[i];
		else if (!quote && s.p[i] == '#' && i && s.p[i - 1] == ' ')
			return i + span_find(span_skip(s, i), "\n");
	}
	return i;
}

/*
 * Moves a here-document out of `rest`, up to its delimiter `end`. `tabs` is for
 * <<-, which lets tabs come before the delimiter. If `nested`, a ")" may follow
 * the delimiter.
 */
static struct span take_body(struct span *rest, struct span end, bool tabs,
			     bool nested)
{
	struct span body = span_take(*rest, 0), ahead = *rest, line;

	for (; span_line(&ahead, &line); *rest = ahead) {
		struct span after = line;

		while (tabs && eat(&after, "\t"))
			continue;
		if (span_eq(span_take(after, end.n), end)) {
			after = span_skip(after, end.n);
			if (nested && span_starts(after, ")")) {
				*rest = span_skip(*rest, line.n - after.n);
				return body;
			}
			if (!after.n || span_in(after, "\n \r\n"))
				break;
		}
		body.n += line.n;
	}
	*rest = ahead;
	return body;
}

/*
 * After "<<": reads a here-document, which starts on the next line, or after an
 * earlier document of this line.
 */
static void take_document(struct lexer *l)
{
	bool tabs = eat(&l->rest, "-");
	struct span rest, body;
	struct shell_word end;
	const char *from;

	take_word(l);
	end = l->word;
	l->word = (struct shell_word){ 0 };
	from = MAX(l->rest.p,
		   l->after_documents ? l->after_documents : l->rest.p);
	rest = span_skip(l->rest, from > l->rest.p ? (size_t)(from - l->rest.p)
						   : line_length(l->rest) + 1);
	body = take_body(&rest, buf_span(&end.text), tabs, l->depth > 0);
	l->after_documents = rest.p;
	lexer_spend(l, (size_t)(rest.p - from));
	if (end.quoted)
		buf_add(&l->word.text, body);
	else
		take_expanding(l, &body, false);
	shell_word_release(&end);
}

/* Returns TOKEN_END, and takes nothing, if no redirection is next. */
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
	if (eat(s, ";;&") || eat(s, ";;") || eat(s, ";&"))
		return TOKEN_BRANCH;
	if (eat(s, "||") || eat(s, "&&") || eat(s, ";") || eat(s, "&"))
		return TOKEN_NEXT;
	if (eat(s, "|&") || eat(s, "|"))
		return TOKEN_PIPE;
	if (eat(s, "(")) {
		if (!span_starts(*s, "("))
			return TOKEN_OPEN;
		/* Arithmetic shows nothing and writes nothing. */
		take_nested(s, '(', ')');
		buf_addc(&l->word.text, ':');
		return TOKEN_WORD;
	}
	if (eat(s, ")"))
		return TOKEN_CLOSE;
	take_word(l);
	return TOKEN_WORD;
}

void lexer_next(struct lexer *l)
{
	size_t before = l->rest.n;

	shell_word_release(&l->word);
	l->token = *l->budget ? take_token(l) : TOKEN_END;
	if (!lexer_spend(l, before - l->rest.n))
		l->token = TOKEN_END;
}
