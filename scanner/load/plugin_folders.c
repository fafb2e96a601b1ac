#include "scanner/load/plugin_folders.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/semver.h"
#include "scanner/load/path_rule.h"

/* What the parts of a pattern have stood for so far. */
struct folder_match {
	const struct plugin_folder *listed;
	const struct project *here;
	const char *name, *market;
	bool project;
};

/* The folder that a record of the install says it stands for, or NULL. */
static char *link_target(struct harness_config *h, const char *folder)
{
	const char *record = h->profile->loading.plugins.link, *source;
	char *path, *target = NULL;
	struct document d;

	if (!record)
		return NULL;
	path = path_join(folder, record);
	harness_config_depend(h, path);
	d = documents_read(h->documents, path);
	source = json_str(d.root, "source");
	if (source && json_is(d.root, "type", "link"))
		target = path_absolute(NULL, source);
	json_object_put(d.root);
	free(path);
	return target;
}

static void add_folder(struct harness_config *h, const char *folder,
		       struct folder_match m)
{
	const struct plugin_rules *rules = &h->profile->loading.plugins;
	struct plugin *p;
	struct stat st;
	char *target;

	if (plugin_limit_reached(h, 0) ||
	    (file_stat(folder, &st) == 0 && !S_ISDIR(st.st_mode)))
		return;
	target = link_target(h, folder);
	p = plugin_new(h, target ? target : folder, m.name, m.market);
	p->project = m.project;
	p->by_default = m.listed->by_default;
	/* With no {plugin} in its path, only a manifest makes it a plugin. */
	if (!m.name && !p->form && rules->manifests.n &&
	    !rules->needs_manifest) {
		plugin_free(p);
	} else {
		if (m.project && !plugin_trusts(h, m.here))
			plugin_turn_off(p, "the project is not trusted");
		PUSH(h->plugins, p);
	}
	free(target);
}

static bool is_version_folder(const char *path)
{
	struct span name = span_of(path_base(path));
	struct stat st;

	return span_word(name, ".+_-").n == name.n &&
	       file_lstat(path, &st) == 0 && S_ISDIR(st.st_mode);
}

/* `paths` are in the order of versionsort(3). NULL if none is a version. */
static const char *active_version(const struct plugin_rules *rules,
				  const struct strings *paths)
{
	const char *best = NULL;

	EACH (path, *paths) {
		if (rules->semver && !is_version_folder(*path))
			continue;
		if (str_eq(path_base(*path), rules->preferred))
			return *path;
		if (!best || !rules->semver ||
		    semver_compare(path_base(*path), path_base(best)) > 0)
			best = *path;
	}
	return best;
}

/*
 * `dir` is the part of a pattern that has been filled in, and `rest` follows
 * it. {version} stands for the active folder, and any other {part} for each.
 */
static void expand(struct harness_config *h, const char *dir, struct span rest,
		   struct folder_match m)
{
	size_t at = span_find(rest, "{");
	struct span part = span_between(rest, "{", "}");
	char *start = xformat("%s%.*s", dir, (int)at, rest.p), *any;
	struct strings paths = { 0 };
	const char *active = NULL;

	if (!part.n) {
		add_folder(h, start, m);
		free(start);
		return;
	}
	any = xformat("%s*", start);
	path_glob_last(any, &paths);
	path_up(any);
	harness_config_depend(h, any);
	if (span_is(part, "version"))
		active = active_version(&h->profile->loading.plugins, &paths);
	EACH (path, paths) {
		if (span_is(part, "plugin"))
			m.name = path_base(*path);
		if (span_is(part, "market"))
			m.market = path_base(*path);
		if (*path == active || !span_is(part, "version"))
			expand(h, *path, span_skip(rest, at + part.n + 2), m);
	}
	strings_release(&paths);
	free(any);
	free(start);
}

void plugin_folders_find(struct harness_config *h,
			 const struct project *project)
{
	struct strings seen = { 0 }, paths = { 0 };

	EACH (listed, h->profile->loading.plugins.folders) {
		struct path_rule rule = { .path = listed->path,
					  .setting = listed->setting,
					  .tilde = true };
		struct folder_match m = {
			.listed = listed,
			.here = project,
			.market = listed->market,
			.project =
				listed->path && is_project_path(listed->path),
		};

		/* The user's plugins are the same in every workspace too. */
		if (project->scope != FOR_PROJECT || m.project ||
		    (listed->setting && !h->agent))
			path_rule_expand(h, project, &rule, SEARCH_CWD, &paths);
		/* In the home directory, the user's folder is the project's. */
		EACH (path, paths) {
			if (listed->setting)
				add_folder(h, *path, m);
			else if (!strings_has(&seen, *path))
				expand(h, "", span_of(*path), m);
			strings_add(&seen, *path);
		}
		strings_release(&paths);
	}
	strings_release(&seen);
}
