#include "agent/revoke/gate_paths.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/harness/gate_forms.h"
#include "scanner/shell/cleanup.h"
#include "scanner/shell/shell.h"
#include "scanner/tree/tree.h"

/* What ends a path in a command line, as far as we try to tell. */
#define QUOTES "\"'"
#define NOT_PATH QUOTES " \t\r\n`;|&<>()="

struct path_search {
	json_object *input;
	const char *cwd;
	struct table words;  /* that have been taken for paths */
	struct table absent; /* starts of paths that are not there */
	struct strings *out;
};

/* Most words are no path, or lead into a folder that is not there. */
static bool may_exist(struct path_search *s, const char *path)
{
	size_t known = s->cwd && path_below(path, s->cwd) ? strlen(s->cwd) : 0;
	size_t n = path[known] ? known + 1 + strcspn(path + known + 1, "/") : 0;
	char *start = span_dup((struct span){ path, n });
	bool may = !table_get(&s->absent, span_of(start));

	if (may && n && access(start, F_OK) < 0 && errno == ENOENT)
		may = !table_add(&s->absent, span_of(start));
	free(start);
	return may;
}

static void add_path(struct path_search *s, struct span word)
{
	size_t home = span_starts(word, "$HOME/")     ? strlen("$HOME")
		      : span_starts(word, "${HOME}/") ? strlen("${HOME}")
						      : 0;
	char *given, *path;

	if (word.n >= PATH_MAX || !table_add(&s->words, word))
		return;
	given = xformat("%s%.*s", home ? "~" : "", (int)(word.n - home),
			word.p + home);
	path = path_absolute(s->cwd, given);
	if (path && (strstr(path, "/../") || may_exist(s, path))) {
		PUSH(*s->out, path_real(path));
		PUSH(*s->out, path_real_dir(path));
	} else if (path && s->cwd && path_below(path, s->cwd)) {
		/* A pattern, say, in a session that works within a skill. */
		add_path(s, span_of(s->cwd));
	}
	free(given);
	free(path);
}

/* Adds the words of a command that may be paths, as the shell joins them. */
static void add_shell_words(struct path_search *s, struct span line)
{
	struct buf word = { 0 };
	char quote = 0;

	for (size_t i = 0; i <= line.n; i++) {
		if (i == line.n || (!quote && is_one_of(line.p[i], NOT_PATH) &&
				    !is_one_of(line.p[i], QUOTES))) {
			if (span_has(buf_span(&word), "/"))
				add_path(s, buf_span(&word));
			buf_resize(&word, 0);
		} else if (quote ? line.p[i] == quote
				 : is_one_of(line.p[i], QUOTES)) {
			quote = (char)(quote ? 0 : line.p[i]);
		} else {
			i += !quote && line.p[i] == '\\' && i + 1 < line.n;
			buf_addc(&word, line.p[i]);
		}
	}
	buf_release(&word);
}

/* Adds the files that the text would read as a shell script, after any `cd`. */
static void add_files_read(struct path_search *s, struct span text)
{
	struct action action = { 0 };

	shell_describe(&action, s->cwd, text);
	EACH (input, action.sources)
		if (input->kind == SOURCE_FILE || input->kind == SOURCE_SKILL)
			add_path(s, span_of(input->locator));
	EACH (target, action.targets)
		if (target->scope == SCOPE_NAMED)
			add_path(s, span_of(target->path));
	action_release(&action);
}

/*
 * An agent may take a refused skill out of a repository. Of such a call, only
 * the folders that it runs in count.
 */
static bool add_cleanup(struct path_search *s)
{
	struct strings folders = { 0 };
	struct buf others = { 0 };
	struct span command = gate_form_command(s->input, &others), rest, line;
	bool cleanup = shell_only_cleans_up(s->cwd, command, &folders);

	for (size_t i = 0; cleanup && i < folders.n; i++)
		add_path(s, span_of(folders.v[i]));
	for (rest = buf_span(&others); cleanup && span_cut(&rest, '\n', &line);)
		if (span_has(line, "/"))
			add_path(s, line);
	strings_release(&folders);
	buf_release(&others);
	return cleanup;
}

/*
 * Any argument of the call may be a path, with or without spaces, or a command
 * that has paths. Quotes may hold one path, or another command.
 */
static void add_arguments(struct path_search *s)
{
	struct buf text = { 0 };
	struct span rest, line;

	gate_form_arguments(s->input, &text);
	rest = buf_span(&text);
	add_files_read(s, rest);
	while (span_cut(&rest, '\n', &line)) {
		if (!span_has(line, "/") && !span_has(line, SKILL_FILE))
			continue;
		add_path(s, line);
		add_shell_words(s, line);
		for (size_t n; line.n; line = span_skip(line, n + 1)) {
			n = strcspn(line.p, NOT_PATH);
			if (span_has(span_take(line, n), "/") ||
			    span_is(span_take(line, n), SKILL_FILE))
				add_path(s, span_take(line, n));
		}
	}
	buf_release(&text);
}

void gate_paths_find(struct strings *out, json_object *input, const char *cwd)
{
	struct path_search s = { .input = input, .cwd = cwd, .out = out };

	if (!add_cleanup(&s))
		add_arguments(&s);
	table_release(&s.words, NULL);
	table_release(&s.absent, NULL);
}
