/* The grammar: lists, pipelines, groups and where their output goes. */
#include "scanner/session/shell.h"

#include "scanner/base/path.h"
#include "scanner/session/lexer.h"
#include "scanner/session/programs.h"

/* Bytes to read for each byte of the command. Variables can repeat a part. */
#define BUDGET_FACTOR 16
#define CHOICES_MAX 64

struct shell {
	struct action *action;
	char *cwd;
	struct table variables;
	size_t budget;
	int depth;
};

/* One stage of a pipeline, while it is being read. */
struct stage {
	struct command command;
	struct flow body; /* the output of a group */
	bool is_group;
	char *file; /* where its output goes */
	bool append;
};

static void read_list(struct shell *sh, struct lexer *l, const struct flow *in,
		      struct flow *out);

static void run(struct shell *sh, struct span text, const struct flow *in,
		struct flow *out)
{
	struct lexer l = { .rest = text, .variables = &sh->variables };
	char *cwd = sh->cwd ? xstrdup(sh->cwd) : NULL;

	if (text.n < sh->budget) {
		sh->budget -= text.n + 1;
		do {
			lexer_next(&l);
			read_list(sh, &l, in, out);
		} while (l.token != TOKEN_END);
	}
	shell_word_release(&l.word);
	free(sh->cwd);
	sh->cwd = cwd;
}

static void substitute(struct shell *sh, const struct shell_word *w,
		       struct flow *out)
{
	static const struct flow nothing;

	EACH (command, w->commands)
		run(sh, *command, &nothing, out);
}

/* Twice if it has backslashes: echo and printf may or may not expand them. */
static void add_text(struct buf *out, struct span text)
{
	buf_add(out, text);
	buf_addc(out, '\n');
	if (!span_has(text, "\\"))
		return;
	for (size_t i = 0; i < text.n; i++) {
		bool escape = text.p[i] == '\\' && i + 1 < text.n &&
			      is_one_of(text.p[i + 1], "nt");

		buf_addc(out, escape ? '\n' : text.p[i]);
		i += escape;
	}
	buf_addc(out, '\n');
}

/* A word with a loop's variable in it stands for each of its values. */
static void add_arguments(struct strings *argv, const struct shell_word *w)
{
	if (!w->choices.n)
		strings_add(argv, buf_str(&w->text));
	EACH (choice, w->choices) {
		struct buf one = { 0 };
		const char *at = strchr(buf_str(&w->text), WORD_CHOICE);
		size_t n = at ? (size_t)(at - w->text.p) : w->text.n;

		buf_add(&one, span_take(buf_span(&w->text), MIN(n, 4096)));
		buf_adds(&one, *choice);
		buf_add(&one,
			span_take(span_skip(buf_span(&w->text), n + 1), 4096));
		PUSH(*argv, buf_detach(&one));
	}
}

static void free_variable(void *value)
{
	if (value)
		shell_word_release(value);
	free(value);
}

static struct shell_word *new_variable(struct shell *sh, struct span name)
{
	struct shell_word *value = xcalloc(1, sizeof(*value));

	free_variable(table_get(&sh->variables, name));
	table_put(&sh->variables, name, value);
	return value;
}

static void set_cwd(struct shell *sh, const char *dir)
{
	char *cwd = flow_path(sh->cwd, dir);

	free(sh->cwd);
	sh->cwd = cwd;
	buf_adds(&new_variable(sh, span_of("PWD"))->text, cwd ? cwd : "\001");
}

static bool assign(struct shell *sh, struct shell_word *w)
{
	struct span text = buf_span(&w->text);
	struct shell_word *value;
	size_t n = 0;

	while (n < text.n && (is_alnum(text.p[n]) || text.p[n] == '_'))
		n++;
	if (!n || n == text.n || text.p[n] != '=')
		return false;
	value = new_variable(sh, span_take(text, n));
	*value = *w;
	value->text = (struct buf){ 0 };
	buf_add(&value->text, span_skip(text, n + 1));
	add_text(&sh->action->text, text);
	buf_release(&w->text);
	*w = (struct shell_word){ 0 };
	return true;
}

static bool at_keyword(const struct lexer *l, const char *list)
{
	return l->token == TOKEN_WORD && !l->word.quoted &&
	       span_in(buf_span(&l->word.text), list);
}

static void read_loop_head(struct shell *sh, struct lexer *l)
{
	struct shell_word *value;

	lexer_next(l);
	value = new_variable(sh, buf_span(&l->word.text));
	lexer_next(l);
	for (; l->token == TOKEN_WORD; lexer_next(l))
		if (!at_keyword(l, "in") && value->choices.n < CHOICES_MAX)
			PUSH(value->choices,
			     span_dup(
				     span_take(buf_span(&l->word.text), 4096)));
	buf_addc(&value->text, value->choices.n ? WORD_CHOICE : WORD_UNKNOWN);
}

static void read_group(struct shell *sh, struct lexer *l, struct stage *s)
{
	char *cwd = l->token == TOKEN_OPEN && sh->cwd ? xstrdup(sh->cwd) : NULL;

	if (at_keyword(l, "for"))
		read_loop_head(sh, l);
	else
		lexer_next(l);
	read_list(sh, l, &s->command.in, &s->body);
	s->is_group = true;
	if (cwd)
		set_cwd(sh, cwd);
	free(cwd);
}

static void read_word(struct shell *sh, struct lexer *l, struct stage *s)
{
	struct command *c = &s->command;

	if (!c->argv.n &&
	    (at_keyword(l, "then do else elif ! export local readonly") ||
	     assign(sh, &l->word)))
		return;
	substitute(sh, &l->word, &c->spliced);
	add_arguments(&c->argv, &l->word);
	add_text(&sh->action->text, buf_span(&l->word.text));
}

static void read_redirection(struct shell *sh, const struct lexer *l,
			     struct stage *s)
{
	struct command *c = &s->command;
	struct strings names = { 0 };

	substitute(sh, &l->word, &c->in);
	if (l->token == TOKEN_HERE) {
		add_text(&sh->action->text, buf_span(&l->word.text));
		buf_add(&c->document, buf_span(&l->word.text));
		return;
	}
	add_arguments(&names, &l->word);
	if (l->token == TOKEN_READ)
		flow_add_file(&c->in, sh->cwd, names.v[0]);
	if (l->token == TOKEN_WRITE || l->token == TOKEN_APPEND) {
		str_set(&s->file, names.n == 1 ? names.v[0] : l->word.text.p);
		s->append = l->token == TOKEN_APPEND;
	}
	strings_release(&names);
}

static void finish(struct shell *sh, struct stage *s, struct flow *out)
{
	struct command *c = &s->command;
	const char *script, *dir;

	c->action = sh->action;
	c->cwd = sh->cwd;
	if (s->is_group)
		flow_add(&c->out, &s->body);
	else if ((dir = programs_new_dir(c)))
		set_cwd(sh, dir);
	else if ((script = programs_script(c)))
		run(sh, span_of(script), &c->in, &c->out);
	else
		programs_describe(c);
	if (!s->file)
		flow_add(out, &c->out);
	else
		flow_write(&c->out, sh->action, sh->cwd, s->file, !s->append);
}

static void read_stage(struct shell *sh, struct lexer *l, struct flow *flow)
{
	struct stage s = { .command.in = *flow };

	*flow = (struct flow){ 0 };
	for (;; lexer_next(l)) {
		bool first = !s.command.argv.n && !s.is_group;

		if (first && (l->token == TOKEN_OPEN ||
			      at_keyword(l, "{ if for while until case")))
			read_group(sh, l, &s);
		else if (!s.command.argv.n && at_keyword(l, "} fi done esac"))
			break;
		else if (l->token == TOKEN_WORD)
			read_word(sh, l, &s);
		else if (l->token >= TOKEN_READ)
			read_redirection(sh, l, &s);
		else
			break;
	}
	finish(sh, &s, flow);
	command_release(&s.command);
	flow_release(&s.body);
	free(s.file);
}

/* Stops at the end, or at whatever closes a group. */
static void read_list(struct shell *sh, struct lexer *l, const struct flow *in,
		      struct flow *out)
{
	if (++sh->depth > SHELL_DEPTH_MAX) {
		l->rest.n = 0;
		lexer_next(l);
	}
	while (l->token != TOKEN_END && l->token != TOKEN_CLOSE &&
	       !at_keyword(l, "} fi done esac")) {
		struct flow flow = { 0 };

		flow_add(&flow, in);
		read_stage(sh, l, &flow);
		while (l->token == TOKEN_PIPE) {
			do
				lexer_next(l);
			while (l->token == TOKEN_NEXT);
			read_stage(sh, l, &flow);
		}
		flow_add(out, &flow);
		flow_release(&flow);
		if (l->token == TOKEN_NEXT)
			lexer_next(l);
	}
	sh->depth--;
}

void shell_describe(struct action *a, const char *cwd, struct span command)
{
	struct shell sh = { .action = a };
	struct flow nothing = { 0 }, out = { 0 };

	sh.budget = BUDGET_FACTOR * (command.n + 256);
	if (cwd)
		set_cwd(&sh, cwd);
	run(&sh, command, &nothing, &out);
	flow_sources(&out, &a->shown);
	flow_release(&out);
	table_release(&sh.variables, free_variable);
	free(sh.cwd);
}

void shell_quote(struct buf *out, struct span text)
{
	buf_addc(out, '\'');
	for (size_t i = 0; i < text.n; i++)
		if (text.p[i] == '\'')
			buf_adds(out, "'\\''");
		else
			buf_addc(out, text.p[i]);
	buf_addc(out, '\'');
}

bool shell_names_file(const char *path)
{
	const char *dot = strrchr(path_base(path), '.');

	return dot && dot > path_base(path) && is_alnum(dot[1]) &&
	       !strpbrk(path, "*?");
}
