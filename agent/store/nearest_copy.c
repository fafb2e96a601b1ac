#include "agent/store/nearest_copy.h"

#include <sys/stat.h>
#include <unistd.h>

#include "agent/store/copy.h"
#include "agent/store/coverage.h"
#include "agent/store/pack.h"
#include "scanner/base/dirs.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/harness/profile.h"

/* How near a skill is to the working directory. Higher is nearer. */
enum { ELSEWHERE = -1, EVERYWHERE = 0 /* and up: its project's length */ };

/* The project that has the item. NULL for one of the user's. */
static char *project_of(struct store *s, const struct version *v)
{
	char *dir = xstrdup(v->kind == KIND_SKILL ? v->root : v->logical_path);

	while (path_up(dir) && !path_holds_home(dir))
		if (project_known(s, dir))
			return dir;
	free(dir);
	return NULL;
}

static int64_t nearness(struct store *s, const char *cwd,
			const struct version *v)
{
	char *project = project_of(s, v), *real;
	int64_t length;

	if (!project)
		return EVERYWHERE;
	real = path_real(project);
	length = cwd && path_below(cwd, real) ? (int64_t)strlen(real)
					      : ELSEWHERE;
	free(project);
	free(real);
	return length;
}

static bool is_live(const struct version *v)
{
	return v->change != CHANGE_REMOVED;
}

/* The installer's record says which folder loads. Without one, the newest. */
static int compare_plugin_folders(struct store *s, const struct version *a,
				  const struct version *b)
{
	struct packs packs = { 0 };
	int order = 0;

	packs_latest(s, &packs);
	EACH (pack, packs)
		order += !pack_member_of(pack, b->skill) -
			 !pack_member_of(pack, a->skill);
	packs_release(&packs);
	return order ? order : COMPARE(a->skill, b->skill);
}

/*
 * A copy that is here counts even if it has been deleted, as `restore` needs.
 */
static int compare_copies(struct store *s, const char *cwd,
			  const struct version *a, const struct version *b)
{
	int64_t x = nearness(s, cwd, a), y = nearness(s, cwd, b);
	bool a_away = !is_live(a) && a->checkout;
	bool b_away = !is_live(b) && b->checkout;

	if (a_away != b_away)
		return COMPARE(b_away, a_away);
	if (x != y)
		return COMPARE(x, y);
	if (copy_is_in_plugin(s, a->skill))
		return compare_plugin_folders(s, a, b);
	if (is_live(a) != is_live(b))
		return COMPARE(is_live(a), is_live(b));
	if (!a->git_dir != !b->git_dir)
		return COMPARE(!a->git_dir, !b->git_dir);
	return COMPARE(b->skill, a->skill);
}

void nearest_copies(struct store *s, const char *cwd, struct versions *list)
{
	struct map kept = { 0 }; /* from an item to its index, plus 1 */
	size_t n = 0;

	EACH (v, *list) {
		uint64_t *at = map_at(&kept, (uint64_t)copy_item(s, v->skill));

		if (!*at) {
			list->v[n++] = *v;
			*at = n;
		} else if (compare_copies(s, cwd, v, &list->v[*at - 1]) > 0) {
			version_release(&list->v[*at - 1]);
			list->v[*at - 1] = *v;
		} else {
			version_release(v);
		}
	}
	list->n = n;
	map_release(&kept);
}

static int rank(struct store *s, const char *cwd, const struct version *v)
{
	if (nearness(s, cwd, v) == ELSEWHERE)
		return 0;
	return copy_is_in_plugin(s, v->skill) ? 1 : 2;
}

/* The place of the skill's root in a harness's order, or SIZE_MAX. */
static size_t load_order(const struct profile *p, const struct version *v,
			 const char *project)
{
	const char *root = project ? path_below(v->root, project) : v->root;

	/* A workspace's roots are no project's. */
	if (!root || (project && p->loading.agents.implicit))
		return SIZE_MAX;
	EACH (each, p->loading.roots) {
		const char *pattern =
			each->where.setting ? "" : each->where.path;
		char *path =
			project ? xstrdup(pattern) : path_expand(NULL, pattern);
		bool same = str_eq(path, root);

		free(path);
		if (same)
			return (size_t)(each - p->loading.roots.v);
	}
	return SIZE_MAX;
}

/* A fault in the user's profiles is for other commands to report. */
static void load_profiles(struct profiles *profiles)
{
	struct error pending = error_take();
	char *dir = dirs_rules();

	if (profiles_load(profiles, dir) < 0) {
		error_clear();
		profiles_release(profiles);
		profiles_load(profiles, NULL);
	}
	if (pending.kind)
		error_raise(&pending);
	error_release(&pending);
	free(dir);
}

/*
 * Of a user's skill and a project's, the one that wins in every harness that is
 * in use and sees both; or NULL.
 */
static const struct version *find_winner(const struct version *user,
					 const struct version *local,
					 const char *project)
{
	bool user_wins = false, local_wins = false;
	struct profiles profiles = { 0 };

	load_profiles(&profiles);
	EACH (p, profiles) {
		size_t a = load_order(p, user, NULL);
		size_t b = load_order(p, local, project);
		bool by_order = p->loading.duplicates == DUPLICATES_FIRST;

		if (a == SIZE_MAX || b == SIZE_MAX || !p->home ||
		    access(p->home, F_OK) < 0)
			continue;
		user_wins |= by_order ? a < b : !p->loading.project_overrides;
		local_wins |= !by_order || b < a;
	}
	profiles_release(&profiles);
	if (user_wins == local_wins)
		return NULL;
	return user_wins ? user : local;
}

/* Of two skills, drops the one that the other shadows. */
static void drop_shadowed(struct store *s, struct versions *list)
{
	char *projects[] = { project_of(s, &list->v[0]),
			     project_of(s, &list->v[1]) };
	size_t local = projects[1] != NULL;
	const struct version *winner = NULL;

	if (projects[local] && !projects[!local])
		winner = find_winner(&list->v[!local], &list->v[local],
				     projects[local]);
	if (winner) {
		version_release(&list->v[winner == list->v]);
		list->v[0] = *winner;
		list->n = 1;
	}
	free(projects[0]);
	free(projects[1]);
}

void nearest_loadable(struct store *s, const char *cwd, struct versions *list)
{
	size_t n = 0;
	int best = 0;

	EACH (v, *list)
		best = MAX(best, rank(s, cwd, v));
	EACH (v, *list)
		if (rank(s, cwd, v) == best)
			list->v[n++] = *v;
		else
			version_release(v);
	list->n = n;
	if (n == 2)
		drop_shadowed(s, list);
}

/* Memory may lie in a folder that spells its project's path with dashes. */
static bool is_memory_of(const struct version *v, const char *dir)
{
	char *folder = xformat("/%s/", dir);
	bool is;

	for (char *c = folder + 1; c[1]; c++)
		if (!is_alnum(*c))
			*c = '-';
	is = v->kind == KIND_MEMORY && strstr(v->logical_path, folder);
	free(folder);
	return is;
}

/*
 * Higher is nearer. Memory outside any project may still be about one, so it
 * does not pass for the user's own.
 */
static int64_t file_nearness(struct store *s, const char *cwd,
			     const struct version *v)
{
	int64_t near = nearness(s, cwd, v);
	char *dir;

	if (near != EVERYWHERE || v->kind != KIND_MEMORY)
		return near;
	if (!cwd)
		return ELSEWHERE;
	dir = xstrdup(cwd);
	while (!is_memory_of(v, dir) && path_up(dir))
		continue;
	near = dir[1] ? (int64_t)strlen(dir) : ELSEWHERE;
	free(dir);
	return near;
}

/*
 * Finds the item that the name leads to in `cwd`, or in a folder above it that
 * is no farther than `least`. The name may be that of a link.
 */
static bool find_in_parents(struct store *s, const char *cwd, const char *name,
			    int64_t least, struct version *out)
{
	char *dir = xstrdup(cwd);

	*out = (struct version){ 0 };
	do {
		char *path = path_join(dir, name), *real = path_real(path);
		struct version v;

		if (version_at_path(s, real, &v) && v.kind != KIND_SKILL)
			version_latest(s, v.skill, out);
		/* It has moved, or is a worktree's that has been put away. */
		if (!str_eq(out->path, real) ||
		    (out->checkout && !is_live(out)))
			version_release(out);
		version_release(&v);
		free(real);
		free(path);
	} while (!out->skill && path_up(dir) && (int64_t)strlen(dir) >= least);
	free(dir);
	return out->skill;
}

static bool is_file_in(const char *dir, const char *name)
{
	char *path = path_join(dir, name);
	struct stat st;
	bool is = stat(path, &st) == 0 && S_ISREG(st.st_mode);

	free(path);
	return is;
}

void nearest_files(struct store *s, const char *cwd, const char *name,
		   struct versions *list)
{
	int64_t best = ELSEWHERE;
	struct version here;
	size_t n = 0;

	/* A file that is here, though not on record, is still the one meant. */
	if (cwd && is_file_in(cwd, name)) {
		versions_release(list);
		best = (int64_t)strlen(cwd);
	}
	EACH (v, *list)
		best = MAX(best, file_nearness(s, cwd, v));
	if (cwd && find_in_parents(s, cwd, name, best, &here)) {
		versions_release(list);
		PUSH(*list, here);
		return;
	}
	EACH (v, *list)
		if (file_nearness(s, cwd, v) == best)
			list->v[n++] = *v;
		else
			version_release(v);
	list->n = n;
}
