#include "scanner/shell/environment.h"

#include "scanner/shell/lexer.h"
#include "scanner/text/secret.h"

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

void environment_set_cwd(struct environment *e, char *cwd)
{
	struct buf *pwd = &new_variable(e, span_of("PWD"))->text;

	free(e->cwd);
	e->cwd = cwd;
	if (cwd)
		buf_adds(pwd, cwd);
	else
		buf_addc(pwd, WORD_UNKNOWN);
}

char *environment_copy_cwd(const struct environment *e)
{
	return e->cwd ? xstrdup(e->cwd) : NULL;
}

static void add_unsplit(struct buf *out, struct span text)
{
	for (size_t i = 0; i < text.n; i++)
		buf_addc(out,
			 (char)(text.p[i] == WORD_SPLIT ? ' ' : text.p[i]));
}

/* A secret must not find its way into a URL or a path. */
static bool must_forget(struct span name, struct span value)
{
	return secret_named(name) &&
	       !(value.n && is_one_of(value.p[0], "/~")) &&
	       !span_has(value, "://");
}

bool environment_change_dir(struct environment *e, const struct strings *argv)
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

void environment_assign(struct environment *e, struct span name,
			struct span text, const struct flow *flow)
{
	struct shell_word *value = new_variable(e, name);

	if (text.n && !must_forget(name, text))
		add_unsplit(&value->text, text);
	else
		buf_addc(&value->text, WORD_UNKNOWN);
	if (flow)
		flow_add(&value->flow, flow);
}

void environment_release(struct environment *e)
{
	table_release(&e->variables, free_variable);
	strings_release(&e->pushed);
	free(e->cwd);
}
