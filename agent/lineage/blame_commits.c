/* The commit of each line, from the repository or else from the record. */
#include "agent/lineage/blame.h"

#include "agent/lineage/repositories.h"
#include "scanner/base/path.h"
#include "scanner/git/history.h"

/* How many versions back a commit with the file is looked for. */
#define STARTS_MAX 16

/*
 * Lists the commits that may have the file, likeliest first, and sets `name` to
 * the repository as the record has it. HEAD goes before older versions' commits
 * if this is the latest version, whose edits may have been committed since.
 */
static void list_starts(struct store *s, const struct version *v,
			struct strings *starts, char **name)
{
	struct version at, older;
	bool latest = !version_next(s, v, &at);

	version_release(&at);
	version_get(s, v->skill, v->number, &at);
	for (int i = 0; at.skill && i < STARTS_MAX; i++) {
		struct commit c;

		if (commit_get(s, &at, &c))
			strings_add_once(starts, c.id);
		if (!*name)
			str_set(name, c.repository);
		if (latest)
			strings_add_once(starts, "HEAD");
		commit_release(&c);
		version_parent(s, &at, &older);
		version_release(&at);
		at = older;
	}
	strings_add_once(starts, "HEAD");
	version_release(&at);
}

/*
 * Who made the commit at the edge of what can be read says nothing of a line.
 */
static void forget_author_unless_exact(struct commit *c)
{
	if (c->exact)
		return;
	str_set(&c->author, NULL);
	c->time = 0;
}

static bool ask_repository(struct blame *b, struct store *s,
			   const struct version *v,
			   const struct tree_file *file, bool strict)
{
	struct git_blame_result result;
	struct strings starts = { 0 };
	struct git_layout layout;
	char *name = NULL, *path;
	bool answered;

	if (!repository_locate(v, &layout))
		return false;
	path = version_file_path(v, file->path);
	/* The lines of a SKILL.md that is a link are those of its target. */
	if (file->link) {
		char *target = path_real(path);

		if (path_below(target, layout.top))
			str_set(&path, target);
		free(target);
	}
	list_starts(s, v, &starts, &name);
	answered =
		git_blame_lines(&layout, &starts, path_below(path, layout.top),
				buf_span(&b->content), &result);
	if (!name && json_count(result.commits))
		name = repository_name(&layout, strict);
	for (size_t i = 0; i < MIN(result.lines.n, b->lines.n); i++) {
		json_object *commit = result.lines.v[i];
		uintptr_t key = (uintptr_t)commit;
		struct commit *c = table_get(&b->commits, KEY(key));

		if (commit && !c) {
			table_put(&b->commits, KEY(key),
				  c = xmalloc(sizeof(*c)));
			commit_decode(c, commit);
			str_set(&c->repository, name);
			forget_author_unless_exact(c);
		}
		b->lines.v[i].commit = c;
	}
	git_blame_release(&result);
	strings_release(&starts);
	git_layout_release(&layout);
	free(name);
	free(path);
	return answered;
}

/* A version's commit may be only the last of several that it took in. */
static void use_record(struct blame *b, struct lineage *l, int64_t skill)
{
	EACH (line, b->lines) {
		struct commit *c = table_get(&b->commits, KEY(line->version));

		if (!c) {
			c = xmalloc(sizeof(*c));
			commit_get(
				l->store,
				&lineage_view(l, skill, line->version)->version,
				c);
			forget_author_unless_exact(c);
			c->exact = false;
			table_put(&b->commits, KEY(line->version), c);
		}
		line->commit = c->id ? c : NULL;
	}
}

void blame_commits(struct blame *b, struct lineage *l,
		   const struct version_view *view,
		   const struct tree_file *file, bool strict)
{
	/* Git sees other lines in UTF-16, or in a masked file, than we do. */
	if (b->split.converted.n || file->type == TREE_MASKED ||
	    !ask_repository(b, l->store, &view->version, file, strict))
		use_record(b, l, view->version.skill);
}
