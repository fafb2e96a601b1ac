/* What `check` reads beside items: settings, and lists of ignored files. */
#include "scanner/base/document.h"
#include "scanner/check/commands.h"
#include "scanner/git/excludes.h"
#include "tests/fuzz/fuzz.h"

static void try_settings(const char *name, enum settings_syntax syntax,
			 struct span in)
{
	struct document d = document_parse(name, in);
	struct set_commands found = { 0 };
	size_t lines = 1;

	for (size_t i = 0; i < in.n; i++)
		lines += in.p[i] == '\n';
	set_commands_find(&found, d.root, in, syntax);
	REQUIRE(found.n <= SET_COMMANDS_MAX);
	EACH (c, found) {
		REQUIRE(c->text.n && c->line >= 1 && c->line <= lines);
		REQUIRE(syntax || !c->is_setting);
	}
	set_commands_release(&found);
	json_object_put(d.root);
}

void fuzz_settings(struct span in)
{
	try_settings("a.json", SETTINGS_NONE, in);
	try_settings("a.json", SETTINGS_JSON, in);
	try_settings("a.yaml", SETTINGS_JSON, in);
	try_settings("a.toml", SETTINGS_TOML, in);
}

/* The input is a path, and then the patterns. */
void fuzz_git_excludes(struct span in)
{
	char *path = span_dup(fuzz_split(&in));
	struct git_excludes list = { 0 };
	bool decided;

	git_excludes_add(&list, in);
	decided = git_excludes_match(&list, path, false);
	/* What fits a file fits a folder of that name. */
	REQUIRE(!decided || git_excludes_match(&list, path, true));
	git_excludes_release(&list);
	free(path);
}
