#include "agent/hook/screen.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scanner/harness/hook_forms.h"

/* Beyond these, asking is quicker. */
#define TEXT_MAX 4096
#define FOLDERS_MAX 24
#define ENTRIES_MAX 1000

#define SPACE " \t\r\n"
/* With these, a command can name what it does not spell out. */
#define EXPANSIONS "$`\\{*?["

struct call_search {
	char text[TEXT_MAX]; /* the call's arguments, one to a line */
	char cwd[PATH_MAX];
	const char *folders[FOLDERS_MAX]; /* that the text may lead to */
	char paths[PATH_MAX];		  /* their real paths, end to end */
	size_t found, used, entries;
};

/* Appends a JSON string's text. False if it is long, or has a rare escape. */
static bool decode(char *out, size_t size, const char *from, const char *end)
{
	static const char escapes[] = "\"/nt", meanings[] = "\"/\n\t";
	size_t n = strlen(out);

	if ((size_t)(end - from) >= size - n)
		return false;
	for (; from < end; from++) {
		const char *escape;

		if (*from != '\\')
			out[n++] = *from;
		else if ((escape = strchr(escapes, *++from)))
			out[n++] = meanings[escape - escapes];
		else
			return false;
	}
	out[n] = '\0';
	return true;
}

static const char *closing_quote(const char *at)
{
	while (*(at += strcspn(at, "\"\\")) == '\\' && at[1])
		at += 2;
	return *at == '"' ? at : NULL;
}

static bool is_gate_key(const char *key)
{
	for (const char *const *k = gate_keys; *k; k++)
		if (strcmp(*k, key) == 0)
			return true;
	return false;
}

/* False if the input may ask for a skill by name, or is not plain JSON. */
static bool read_call(struct call_search *s, const char *at)
{
	bool in_arguments = false, in_cwd = false, had_cwd = false;
	int depth = 0;

	for (; *at; at++) {
		const char *end;
		char key[64] = "";

		depth +=
			(*at == '{' || *at == '[') - (*at == '}' || *at == ']');
		if (*at == '\'' || *at == '/')
			return false;
		if (*at != '"')
			continue;
		if (!(end = closing_quote(++at)))
			return false;
		if (end[1 + strspn(end + 1, SPACE)] == ':') {
			if (!decode(key, sizeof(key), at, end) ||
			    is_gate_key(key))
				return false;
			in_cwd = depth == 1 && strcmp(key, "cwd") == 0;
			if (in_cwd && had_cwd)
				return false;
			had_cwd |= in_cwd;
			if (depth == 1)
				in_arguments = strcmp(key, "tool_input") == 0;
		} else if (in_cwd) {
			if (depth != 1 ||
			    !decode(s->cwd, sizeof(s->cwd), at, end))
				return false;
		} else if (in_arguments) {
			if (!decode(s->text, sizeof(s->text) - 1, at, end))
				return false;
			memcpy(strchr(s->text, '\0'), "\n", sizeof("\n"));
		}
		at = end;
	}
	return !depth;
}

/* A file system that ignores case has its own idea of other letters. */
static bool is_literal(const char *text)
{
	for (const char *c = text; *c; c++)
		if (!isascii(*c))
			return false;
	return !strpbrk(text, EXPANSIONS);
}

static const char *skip_quotes(const char *text)
{
	while (*text == '"' || *text == '\'')
		text++;
	return text;
}

/* Quotes may come anywhere in the name, and an option's letter before it. */
static bool spells(const char *text, const char *name)
{
	name = skip_quotes(name);
	for (; *text; text++) {
		const char *t = text, *n = name;

		while (*n && tolower(*t) == tolower((unsigned char)*n))
			if (*(n = skip_quotes(n + 1)))
				t = skip_quotes(t + 1);
			else
				t++;
		if (!*n && !isalnum(*t))
			return true;
	}
	return false;
}

/* A slash after a name starts no path, unless the name is an option. */
static bool may_start_at_root(const char *text)
{
	for (const char *c = text; (c = strchr(c, '/')); c++) {
		const char *name = c;

		while (name > text &&
		       (isalnum(name[-1]) || strchr("._-", name[-1])))
			name--;
		if (name == c || *name == '-' ||
		    (name > text && skip_quotes(name - 1) == name))
			return true;
	}
	return false;
}

static bool is_in_skill(const char *real)
{
	char file[PATH_MAX + sizeof("/SKILL.md")];

	for (size_t n = strlen(real) + 1; n--;) {
		if (real[n] && real[n] != '/')
			continue;
		snprintf(file, sizeof(file), "%.*s/SKILL.md", (int)n, real);
		if (access(file, F_OK) == 0)
			return true;
	}
	return false;
}

/* False if the path leads into a skill, or cannot be followed. */
static bool add_folder(struct call_search *s, const char *path)
{
	char real[PATH_MAX];
	size_t size;

	if (!realpath(path, real))
		return false;
	for (size_t i = 0; i < s->found; i++)
		if (strcmp(s->folders[i], real) == 0)
			return true;
	size = strlen(real) + 1;
	if (s->found == FOLDERS_MAX || size > sizeof(s->paths) - s->used ||
	    is_in_skill(real))
		return false;
	s->folders[s->found++] = memcpy(s->paths + s->used, real, size);
	s->used += size;
	return true;
}

static bool add_entries(struct call_search *s, const char *folder)
{
	DIR *dir = opendir(folder);
	const struct dirent *e;
	bool outside = true;

	if (!dir)
		return errno == ENOTDIR;
	for (errno = 0; outside && (e = readdir(dir)); errno = 0) {
		char path[PATH_MAX + sizeof(e->d_name)];

		outside = s->entries++ < ENTRIES_MAX;
		if ((e->d_type != DT_DIR && e->d_type != DT_LNK &&
		     e->d_type != DT_UNKNOWN) ||
		    strcmp(e->d_name, ".") == 0 || !spells(s->text, e->d_name))
			continue;
		snprintf(path, sizeof(path), "%s/%s", folder, e->d_name);
		outside = outside && add_folder(s, path);
	}
	outside = outside && !errno;
	closedir(dir);
	return outside;
}

static bool add_starts(struct call_search *s, const char *cwd, const char *home)
{
	bool goes_home = strchr(s->text, '~') || spells(s->text, "cd") ||
			 spells(s->text, "pushd");

	/* The folders above a link in `cwd` could be named by `git` alone. */
	return add_folder(s, cwd) && strcmp(s->folders[0], cwd) == 0 &&
	       (!goes_home || add_folder(s, home)) &&
	       (!may_start_at_root(s->text) || add_folder(s, "/"));
}

bool screen_passes(const char *input, const char *cwd, const char *home)
{
	struct call_search s = { .found = 0 };
	bool passes = read_call(&s, input) && is_literal(s.text) &&
		      add_starts(&s, *s.cwd ? s.cwd : cwd, home);

	for (size_t i = 0; passes && i < s.found; i++)
		passes = add_entries(&s, s.folders[i]);
	return passes;
}
