/* The shell's grammar: lists, pipelines, groups and where their output goes. */
#include "scanner/shell/shell.h"

#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/shell/flow.h"
#include "scanner/shell/lexer.h"
#include "scanner/shell/programs.h"
#include "scanner/shell/sections.h"
#include "scanner/text/secret.h"

/* What a shell remembers from one command to the next. */
struct environment {
	char *cwd;		/* NULL if it is not known */
	struct strings pushed;	/* by pushd */
	struct table variables; /* of struct shell_word */
};

static void free_variable(void *value)
{
	if (value)
		shell_word_release(value);
	free(value);
}

static struct shell_word *new_variable(struct environment *e, struct span name)
{
	struct shell_word *value = xcalloc(1, sizeof(*value));

	free_variable(table_get(&e->variables, name));
	table_put(&e->variables, name, value);
	return value;
}

/* Takes over `cwd`. */
static void environment_set_cwd(struct environment *e, char *cwd)
{
	struct buf *pwd = &new_variable(e, span_of("PWD"))->text;

	free(e->cwd);
	e->cwd = cwd;
	if (cwd)
		buf_adds(pwd, cwd);
	else
		buf_addc(pwd, WORD_UNKNOWN);
}

static char *environment_copy_cwd(const struct environment *e)
{
	return e->cwd ? xstrdup(e->cwd) : NULL;
}

/* Follows cd, pushd or popd. Returns false for any other command. */
static bool environment_change_dir(struct environment *e,
				   const struct strings *argv)
{
	const char *to = argv->n > 1 ? argv->v[argv->n - 1] : "~";
	const struct shell_word *old;
	char *cwd, *popped = NULL;

	if (!argv->n || !str_in(argv->v[0], "cd pushd popd"))
		return false;
	if (str_eq(argv->v[0], "pushd"))
		strings_add(&e->pushed, e->cwd ? e->cwd : "");
	if (str_eq(argv->v[0], "popd")) {
		popped = e->pushed.n ? e->pushed.v[--e->pushed.n] : NULL;
		to = popped ? popped : "";
	} else if (str_eq(to, "-")) {
		old = table_get(&e->variables, span_of("OLDPWD"));
		to = old ? buf_str(&old->text) : "";
	}
	cwd = flow_path(e->cwd, to);
	buf_adds(&new_variable(e, span_of("OLDPWD"))->text, e->cwd);
	environment_set_cwd(e, cwd);
	free(popped);
	return true;
}

/*
 * `flow`, which may be NULL, is where the value came from. An empty value
 * counts as unknown. So does that of a variable named like a secret, unless it
 * is a path or a URL: a secret must not find its way into a locator.
 */
static void environment_assign(struct environment *e, struct span name,
			       struct span text, const struct flow *flow)
{
	struct shell_word *value = new_variable(e, name);

	if (!text.n || (secret_named(name) && !is_one_of(text.p[0], "/~") &&
			!span_has(text, "://")))
		buf_addc(&value->text, WORD_UNKNOWN);
	else
		for (size_t i = 0; i < text.n; i++)
			buf_addc(&value->text,
				 (char)(text.p[i] == WORD_SPLIT ? ' '
								: text.p[i]));
	if (flow)
		flow_add(&value->flow, flow);
}

/*
 * Loops, variables and nesting cause parts of a command to be read again. The
 * budget is BUDGET_FACTOR bytes of work for each byte of the command, plus
 * BUDGET_BASE.
 */
#define BUDGET_FACTOR 16
#define BUDGET_BASE MIB
#define ROUNDS_MAX 64
#define ARGUMENTS_MAX 4096

struct shell {
	struct action *action;
	struct environment env;
	size_t budget;
	size_t reserve; /* of the budget, for what follows a loop */
	int depth;
	struct sections sections; /* of what has been printed so far */
	bool unordered;		  /* those are not all, or not in order */
	/* Only for shell_visit(): */
	const struct shell_visitor *visitor;
	struct span script;
	size_t at; /* of the command that is being read */
};

/* One stage of a pipeline, while it is being read. */
struct pipeline_stage {
	struct shell_command command;
	bool is_group;
	bool is_while; /* a while loop, which passes on what it reads */
	bool declares; /* export and the like: no word is a program */
	char *file;    /* where its output goes, or NULL */
	bool append;
	size_t piped; /* the first of the sections that it reads */
};

static void read_list(struct shell *sh, struct lexer *l, const struct flow *in,
		      struct flow *out);

/* Reads a script as a subshell would: its changes of folder do not last. */
static void read_script(struct shell *sh, struct span text,
			const struct flow *in, struct flow *out)
{
	struct lexer l = { .rest = text,
			   .variables = &sh->env.variables,
			   .budget = &sh->budget,
			   .cut = &sh->action->truncated };
	char *cwd = environment_copy_cwd(&sh->env);

	do {
		lexer_next(&l);
		read_list(sh, &l, in, out);
	} while (l.token != TOKEN_END);
	shell_word_release(&l.word);
	environment_set_cwd(&sh->env, cwd);
}

/* Adds to `out` the sources of a word's variables and of its $(...). */
static void read_substitutions(struct shell *sh, const struct shell_word *w,
			       struct flow *out)
{
	static const struct flow nothing;
	size_t printed = sh->sections.n;

	flow_add(out, &w->flow);
	EACH (command, w->commands)
		read_script(sh, *command, &nothing, out);
	sections_truncate(&sh->sections, printed);
}

/*
 * Adds a word to the model's text. A word with backslashes is added twice,
 * since echo and printf may or may not expand them.
 */
static void add_model_text(struct buf *out, struct span text)
{
	buf_add(out, text);
	buf_addc(out, '\n');
	if (!span_has(text, "\\"))
		return;
	for (size_t i = 0; i < text.n; i++) {
		bool escape = text.p[i] == '\\' && i + 1 < text.n &&
			      is_one_of(text.p[i + 1], "nt");

		buf_addc(out, (char)(escape ? '\n' : text.p[i]));
		i += escape;
	}
	buf_addc(out, '\n');
}

/* Splits a word into arguments, and adds them while there are under `max`. */
static void add_arguments(struct shell *sh, struct strings *argv,
			  const struct shell_word *w, size_t max)
{
	struct span rest = buf_span(&w->text), word;

	if (!rest.n && w->quoted)
		strings_add(argv, "");
	while (argv->n <= max && span_cut(&rest, WORD_SPLIT, &word))
		if (word.n)
			PUSH(*argv, span_dup(word));
	if (argv->n > max) {
		free(argv->v[--argv->n]);
		sh->action->truncated = true;
	}
}

/* Returns false if the word is no assignment. */
static bool read_assignment(struct shell *sh, const struct shell_word *w)
{
	struct span name = span_word(buf_span(&w->text), "_");
	struct span rest = span_skip(buf_span(&w->text), name.n);
	bool plain = span_starts(rest, "=");
	struct flow flow = { 0 };

	if (!name.n || !(plain || span_starts(rest, "+=") ||
			 (span_starts(rest, "[") && span_has(rest, "="))))
		return false;
	read_substitutions(sh, w, &flow);
	environment_assign(&sh->env, name,
			   plain ? span_skip(rest, 1) : span_of(""), &flow);
	flow_release(&flow);
	return true;
}

/* Skips a token that is no command, and keeps it as the model's text. */
static void skip_token(struct shell *sh, struct lexer *l)
{
	add_model_text(&sh->action->text, buf_span(&l->word.text));
	lexer_next(l);
}

/* Skips the items of an array, a pattern, or the "()" of a function. */
static void skip_parentheses(struct shell *sh, struct lexer *l)
{
	for (size_t open = 0; l->token != TOKEN_END; skip_token(sh, l)) {
		open += l->token == TOKEN_OPEN;
		if (l->token == TOKEN_CLOSE && !--open)
			break;
	}
}

/* Reads the body once for each value, while there is budget to spare. */
static void read_for(struct shell *sh, struct lexer *l, struct shell_command *c)
{
	struct strings values = { 0 };
	struct lexer start;
	char *name;

	lexer_next(l);
	name = span_dup(buf_span(&l->word.text));
	lexer_next(l);
	for (; l->token == TOKEN_WORD && !lexer_at(l, "do"); skip_token(sh, l))
		if (!lexer_at(l, "in"))
			add_arguments(sh, &values, &l->word, ROUNDS_MAX);
	if (!values.n)
		strings_add(&values, "");
	start = *l;
	for (size_t i = 0; i < values.n; i++) {
		size_t printed = sh->sections.n;

		if (i && sh->budget <= sh->reserve) {
			sh->action->truncated = true;
			break;
		}
		environment_assign(&sh->env, span_of(name),
				   span_of(values.v[i]), NULL);
		lexer_spend(l, strlen(name));
		l->rest = start.rest;
		l->after_documents = start.after_documents;
		lexer_next(l);
		read_list(sh, l, &c->in, &c->out);
		sections_of_loop(&sh->sections, printed);
	}
	strings_release(&values);
	free(name);
}

/* Reads every branch, since any may be the one that runs. */
static void read_case(struct shell *sh, struct lexer *l,
		      struct shell_command *c)
{
	do {
		while (l->token != TOKEN_END && l->token != TOKEN_CLOSE &&
		       !lexer_at(l, "esac"))
			skip_token(sh, l);
		if (l->token != TOKEN_CLOSE)
			return;
		lexer_next(l);
		read_list(sh, l, &c->in, &c->out);
	} while (l->token == TOKEN_BRANCH);
}

static void read_group(struct shell *sh, struct lexer *l,
		       struct pipeline_stage *s)
{
	struct shell_command *c = &s->command;

	s->is_group = true;
	s->is_while = lexer_at(l, "while");
	sections_truncate(&sh->sections, s->piped);
	if (lexer_at(l, "for select")) {
		read_for(sh, l, c);
	} else if (lexer_at(l, "case")) {
		read_case(sh, l, c);
	} else if (lexer_at(l, "[[")) {
		while (l->token != TOKEN_END && !lexer_at(l, "]]"))
			skip_token(sh, l);
	} else if (l->token == TOKEN_OPEN) {
		char *cwd = environment_copy_cwd(&sh->env);

		lexer_next(l);
		read_list(sh, l, &c->in, &c->out);
		environment_set_cwd(&sh->env, cwd);
	} else {
		lexer_next(l);
		read_list(sh, l, &c->in, &c->out);
	}
}

static void visit_function(struct shell *sh, const char *name)
{
	/* Its body prints wherever it is called. */
	sh->unordered = true;
	if (sh->visitor)
		sh->visitor->function(sh->visitor->context, name);
}

static void visit_command(struct shell *sh, const struct shell_command *c)
{
	bool truncated = sh->action->truncated;

	if (!sh->visitor)
		return;
	if (c->argv.n)
		sh->visitor->command(sh->visitor->context, c, sh->at);
	action_release(sh->action);
	*sh->action = (struct action){ .truncated = truncated };
}

/* Where the lexer's token ends in the script, unless it reads another text. */
static size_t token_offset(const struct shell *sh, const struct lexer *l)
{
	size_t end = (uintptr_t)l->rest.p - (uintptr_t)sh->script.p;

	return end && end <= sh->script.n ? end - 1 : sh->at;
}

static void read_word(struct shell *sh, struct lexer *l,
		      struct pipeline_stage *s)
{
	struct shell_command *c = &s->command;

	if (!c->argv.n && lexer_at(l, "then do else elif ! time -p"))
		return;
	add_model_text(&sh->action->text, buf_span(&l->word.text));
	if (!c->argv.n &&
	    lexer_at(l, "export local readonly declare typeset")) {
		s->declares = true;
	} else if (!c->argv.n && lexer_at(l, "function")) {
		lexer_next(l);
		visit_function(sh, buf_str(&l->word.text));
	} else if (!c->argv.n && read_assignment(sh, &l->word)) {
		if (span_starts(l->rest, "(")) {
			lexer_next(l);
			skip_parentheses(sh, l);
		}
	} else if (c->argv.n || !s->declares) {
		read_substitutions(sh, &l->word, &c->spliced);
		add_arguments(sh, &c->argv, &l->word, ARGUMENTS_MAX);
	}
}

static void read_redirection(struct shell *sh, const struct lexer *l,
			     struct pipeline_stage *s)
{
	struct shell_command *c = &s->command;
	struct span text = buf_span(&l->word.text);
	struct flow unread = { 0 };

	read_substitutions(sh, &l->word,
			   l->token <= TOKEN_HERE ? &c->in : &unread);
	flow_release(&unread);
	if (l->token == TOKEN_HERE) {
		add_model_text(&sh->action->text, text);
		buf_add(&c->document, text);
	} else if (l->token == TOKEN_READ) {
		if (!flow_add_file(&c->in, sh->env.cwd, text.p))
			inputs_add(&c->in.inputs, SOURCE_TOOL, "shell");
	} else if (l->token != TOKEN_OTHER &&
		   !span_in(text, "/dev/stdout /dev/stderr")) {
		str_set(&s->file, text.p);
		s->append = l->token == TOKEN_APPEND;
	}
}

static void describe_stage(struct shell *sh, struct pipeline_stage *s)
{
	struct shell_command *c = &s->command;
	const char *script;

	c->action = sh->action;
	c->cwd = sh->env.cwd;
	if (s->is_while) {
		flow_add(&c->out, &c->in);
		sections_of_loop(&sh->sections, s->piped);
	}
	if (s->is_group || environment_change_dir(&sh->env, &c->argv))
		return;
	script = command_script(c);
	/* In sh -c "$(curl URL)", the script might as well be piped in. */
	if (script && script[0] == WORD_UNKNOWN && !script[1]) {
		flow_add(&c->in, &c->spliced);
		script = NULL;
	}
	if (script) {
		sections_truncate(&sh->sections, s->piped);
		read_script(sh, span_of(script), &c->in, &c->out);
		return;
	}
	programs_describe(c);
	if (c->name && !sh->visitor)
		sections_of_command(&sh->sections, s->piped, c);
	sh->unordered |= sh->sections.n > SECTIONS_MAX;
}

/*
 * Replaces the input in `flow` and `document`, and the sections from `piped`
 * on, with what goes down the pipe.
 */
static void read_stage(struct shell *sh, struct lexer *l, struct flow *flow,
		       struct buf *document, size_t piped)
{
	struct pipeline_stage s = { .command = { .in = *flow,
						 .document = *document },
				    .piped = piped };
	struct shell_command *c = &s.command;
	size_t at = sh->at;

	*flow = (struct flow){ 0 };
	*document = (struct buf){ 0 };
	for (;; lexer_next(l)) {
		bool first = !c->argv.n && !s.is_group;

		if (first)
			sh->at = at = token_offset(sh, l);
		if (first &&
		    (l->token == TOKEN_OPEN ||
		     lexer_at(l, "{ [[ if for select while until case"))) {
			read_group(sh, l, &s);
		} else if (l->token == TOKEN_OPEN) {
			skip_parentheses(sh, l);
			/* A function's body is read as if it ran here. */
			if (c->argv.n == 1) {
				visit_function(sh, c->argv.v[0]);
				strings_release(&c->argv);
			}
		} else if (l->token == TOKEN_WORD &&
			   (c->argv.n || !lexer_at(l, "} fi done esac"))) {
			read_word(sh, l, &s);
		} else if (l->token >= TOKEN_READ) {
			read_redirection(sh, l, &s);
		} else {
			break;
		}
	}
	sh->at = at;
	describe_stage(sh, &s);
	if (s.file) {
		flow_write(&c->out, sh->action, sh->env.cwd, s.file, !s.append);
		sections_truncate(&sh->sections, piped);
	} else {
		flow_add(flow, &c->out);
	}
	visit_command(sh, c);
	if (!s.file && c->argv.n == 1 && str_eq(c->argv.v[0], "cat")) {
		*document = c->document;
		c->document = (struct buf){ 0 };
	}
	lexer_spend(l, flow_size(&c->in) + flow_size(&c->out) +
			       span_of(sh->env.cwd).n);
	command_release(c);
	free(s.file);
}

/* Stops at the end, or at whatever closes a group. */
static void read_list(struct shell *sh, struct lexer *l, const struct flow *in,
		      struct flow *out)
{
	if (++sh->depth > SHELL_DEPTH_MAX) {
		sh->action->truncated = true;
		l->rest = span_skip(l->rest, l->rest.n);
		lexer_next(l);
	}
	while (l->token != TOKEN_END && l->token != TOKEN_CLOSE &&
	       l->token != TOKEN_BRANCH && !lexer_at(l, "} fi done esac")) {
		struct flow flow = { 0 };
		struct buf document = { 0 };
		size_t printed = sh->sections.n;

		flow_add(&flow, in);
		read_stage(sh, l, &flow, &document, printed);
		while (l->token == TOKEN_PIPE) {
			do
				lexer_next(l);
			while (l->token == TOKEN_NEXT);
			read_stage(sh, l, &flow, &document, printed);
		}
		flow_add(out, &flow);
		flow_release(&flow);
		buf_release(&document);
		if (l->token == TOKEN_NEXT)
			lexer_next(l);
	}
	sh->depth--;
}

static void read_all(struct shell *sh, const char *cwd, struct span command)
{
	struct flow nothing = { 0 }, out = { 0 };

	sh->budget = BUDGET_BASE + BUDGET_FACTOR * command.n;
	sh->reserve = sh->budget / 2;
	environment_set_cwd(&sh->env, cwd ? path_absolute(NULL, cwd) : NULL);
	read_script(sh, command, &nothing, &out);
	sh->action->truncated |= !sh->budget;
	/* The part that was not read may have shown anything. */
	if (!sh->budget)
		inputs_add(&out.inputs, SOURCE_TOOL, "shell");
	flow_sources(&out, &sh->action->sources);
	if (!sh->unordered && !sh->action->truncated &&
	    sections_cover(&sh->sections, &out.inputs))
		sections_add_all(&sh->action->sections, &sh->sections);
	sections_release(&sh->sections);
	flow_release(&out);
	table_release(&sh->env.variables, free_variable);
	strings_release(&sh->env.pushed);
	free(sh->env.cwd);
}

void shell_describe(struct action *a, const char *cwd, struct span command)
{
	struct shell sh = { .action = a };

	read_all(&sh, cwd, command);
}

bool shell_visit(const struct shell_visitor *visitor, struct span script)
{
	struct action a = { 0 };
	struct shell sh = { .action = &a,
			    .visitor = visitor,
			    .script = script };
	bool whole;

	read_all(&sh, "/", script);
	whole = !a.truncated;
	action_release(&a);
	return whole;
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
