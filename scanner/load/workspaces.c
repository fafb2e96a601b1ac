#include "scanner/load/workspaces.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/load/path_rule.h"

#define AGENTS_MAX 256
#define AGENT_ID_MAX 64

struct agent {
	char *id;
	json_object *entry; /* borrowed, or NULL */
	const char *file;   /* that lists it */
	bool is_default;
};

struct agents {
	struct agent *v;
	size_t n, cap;
};

/* An id is part of paths: it is in lower case, with '-' for any odd bytes. */
static void add_agent(struct agents *all, const char *name, json_object *entry,
		      const char *file)
{
	struct span text = span_take(span_trim(span_of(name)), AGENT_ID_MAX);
	struct buf id = { 0 };

	/* One more than the limit shows that it was passed. */
	if (all->n > AGENTS_MAX)
		return;
	for (size_t i = 0; i < text.n; i++)
		if (is_alnum(text.p[i]) || is_one_of(text.p[i], "_-"))
			buf_addc(&id,
				 (char)(is_upper(text.p[i]) ? text.p[i] | 32
							    : text.p[i]));
		else if (!span_ends(buf_span(&id), "-"))
			buf_addc(&id, '-');
	if (id.n)
		PUSH(*all, (struct agent){ id.p, entry, file,
					   json_true(entry, "default") });
}

/* The list is a map from ids to entries, or a list of entries with an "id". */
static void list_agents(const struct harness_config *h, struct agents *all)
{
	bool has_default = false;

	EACH (file, h->files)
		EACH (key, h->profile->loading.agents.listed_in) {
			json_object *list = json_get(file->root, *key);

			JSON_FIELDS (it, list)
				add_agent(all, it.key, it.val, file->path);
			JSON_EACH (item, list)
				add_agent(all, json_str(item.v, "id"), item.v,
					  file->path);
		}
	EACH (agent, *all)
		has_default |= agent->is_default;
	/* Of several in a map, none is the default unless it says so. */
	if (all->n && !has_default &&
	    (all->n == 1 || json_get(all->v[0].entry, "id")))
		all->v[0].is_default = true;
}

/* Makes the agent's entry the last settings file. */
static void enter(struct harness_config *h, const struct agent *agent)
{
	struct settings_file file = { .path = xstrdup(agent->file),
				      .root = json_object_new_object() };

	json_set(file.root, "agent", json_object_get(agent->entry));
	PUSH(h->files, file);
	str_set(&h->agent, agent->id);
}

static void leave(struct harness_config *h)
{
	settings_file_release(&h->files.v[--h->files.n]);
	str_set(&h->agent, NULL);
}

/* NULL if no rule gives one. */
static char *workspace_of(struct harness_config *h,
			  const struct project *project,
			  const struct agent *agent)
{
	struct strings paths = { 0 };
	char *path;

	enter(h, agent);
	EACH (rule, h->profile->loading.agents.workspaces)
		if (!paths.n && (agent->is_default || !rule->default_only))
			path_rule_expand(h, project, &rule->where, SEARCH_CWD,
					 &paths);
	leave(h);
	path = paths.n ? xstrdup(paths.v[0]) : NULL;
	strings_release(&paths);
	return path;
}

/* The agent stays entered, since a session's skills are judged by its entry. */
static void visit(struct harness_config *h, const struct project *project,
		  const struct agent *agent, workspace_fn *fn)
{
	char *dir = workspace_of(h, project, agent);
	struct project workspace;

	enter(h, agent);
	if (!dir)
		return;
	project_init(&workspace, dir,
		     project->scope == FOR_USER ? FOR_PROJECT : FOR_SESSION,
		     project->documents);
	fn(h, &workspace);
	project_release(&workspace);
	free(dir);
}

/* One workspace may lie within another, so the longest path counts. */
static const struct agent *agent_of_session(struct harness_config *h,
					    const struct project *project,
					    const struct agents *all)
{
	const struct agent *best = all->v;
	size_t top = 0;

	EACH (agent, *all) {
		char *dir = workspace_of(h, project, agent);
		char *real = dir ? path_real(dir) : NULL;
		size_t rank = agent->is_default;

		if (real && path_below(project->dirs.v[0], real))
			rank += 2 * strlen(real);
		if (rank > top) {
			top = rank;
			best = agent;
		}
		free(real);
		free(dir);
	}
	return best;
}

static bool is_workspace(const struct project *project, const char *marker)
{
	char *path = marker ? path_join(project->dirs.v[0], marker) : NULL;
	struct stat st;
	bool found = path && file_stat(path, &st) == 0;

	free(path);
	return found;
}

void workspaces_visit(struct harness_config *h, const struct project *project,
		      workspace_fn *fn)
{
	const struct agent_rules *rules = &h->profile->loading.agents;
	struct agents all = { 0 };

	if (project->scope == FOR_REPOSITORY) {
		if (is_workspace(project, rules->marker))
			fn(h, project);
		return;
	}
	list_agents(h, &all);
	if (all.n > AGENTS_MAX)
		PUSH(h->errors, xformat("%s: it lists more than %d agents",
					all.v[0].file, AGENTS_MAX));
	/* The default workspace stays in the record when agents are added. */
	if (!all.n || project->scope == FOR_USER)
		PUSH(all, (struct agent){ xstrdup(rules->implicit), NULL, "",
					  true });
	if (project->scope == FOR_SESSION) {
		visit(h, project, agent_of_session(h, project, &all), fn);
	} else {
		EACH (agent, all) {
			visit(h, project, agent, fn);
			leave(h);
		}
		fn(h, project);
	}
	EACH (agent, all)
		free(agent->id);
	free(all.v);
}
