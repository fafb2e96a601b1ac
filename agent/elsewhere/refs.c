/* The refs, stashes and indexes that hold a revoked source. */
#include "agent/elsewhere/search.h"
#include "agent/lineage/repositories.h"
#include "scanner/git/repository.h"

#define BRANCHES "refs/heads/"

/* The digits of a commit's id that name a detached HEAD. */
#define ID_DIGITS 12

struct ref_checkout {
	struct git_repository git;
	char *branch; /* or NULL */
};

struct repository_search {
	struct elsewhere *out;
	struct known_repository *repo;
	struct holder_search search;
	struct git_tips tips;
	VEC(struct ref_checkout) checkouts;
	struct strings followed; /* by the branches that are checked out */
};

static const char *add_top(struct elsewhere_search *s,
			   struct known_repository *repo, const char *top)
{
	strings_add_once(&repo->tops, top);
	table_put(&s->by_top, span_of(top), repo);
	EACH (known, repo->tops)
		if (str_eq(*known, top))
			return *known;
	return NULL;
}

static struct known_repository *new_repository(struct elsewhere_search *s,
					       const struct git_layout *l)
{
	struct known_repository *repo = xcalloc(1, sizeof(*repo));
	struct strings tops = { 0 };

	repo->common = xstrdup(l->common);
	repo->name = repository_name(l, true);
	git_layout_work_trees(l->common, &tops);
	EACH (top, tops)
		add_top(s, repo, *top);
	strings_release(&tops);
	PUSH(s->repositories, repo);
	table_put(&s->by_common, span_of(l->common), repo);
	return repo;
}

struct known_repository *elsewhere_add_repository(struct elsewhere_search *s,
						  const char *path,
						  const char **top)
{
	char *state = path_real(s->settings->state_dir);
	struct known_repository *repo = NULL;
	struct git_layout l;

	/* A clone in quarantine brings nothing back. */
	if (git_layout_around(path, &l) && !path_below(l.top, state) &&
	    !path_below(l.common, state)) {
		if (!(repo = table_get(&s->by_common, span_of(l.common))))
			repo = new_repository(s, &l);
		*top = add_top(s, repo, l.top);
	}
	git_layout_release(&l);
	free(state);
	return repo;
}

static void read_checkouts(struct repository_search *r)
{
	EACH (top, r->repo->tops) {
		struct ref_checkout c = { 0 };
		char *ref;

		if (!git_repository_of(*top, &c.git))
			continue;
		/* Only tips are searched, and a shallow clone has those. */
		if (!c.git.shallow)
			file_sets_fail(&r->search.sets, c.git.problem);
		ref = git_layout_branch(c.git.own);
		if (span_starts(span_of(ref), BRANCHES))
			c.branch = xstrdup(ref + strlen(BRANCHES));
		PUSH(r->checkouts, c);
		free(ref);
	}
}

static void search_commit(struct repository_search *r, struct git_id id,
			  struct holding_files *out)
{
	if (*id.s)
		holder_search_run(&r->search, file_set_of_commit(&id), out);
}

/*
 * Takes over `found`, and sets `paths`. A stash and an index bring only what
 * differs from `base`, the commit below them.
 */
static void list_paths(struct repository_search *r, struct holding_files *found,
		       struct git_id base, struct strings *paths)
{
	struct holding_files below = { 0 };
	struct table by_path = { 0 }, listed = { 0 };

	if (found->n)
		search_commit(r, base, &below);
	EACH (h, below)
		table_put(&by_path, span_of(h->path), h);
	EACH (h, *found) {
		const struct holding_file *old =
			table_get(&by_path, span_of(h->path));

		if ((!old || !str_eq(old->id.s, h->id.s)) &&
		    table_add(&listed, span_of(h->path)))
			strings_add(paths, h->path);
	}
	strings_sort(paths);
	table_release(&by_path, NULL);
	table_release(&listed, NULL);
	holding_files_release(&below);
	holding_files_release(found);
}

/* Takes over `paths`. */
static void add_holding(struct repository_search *r, enum elsewhere_kind kind,
			const char *name, const char *work_tree,
			struct strings paths)
{
	struct holding h = { .kind = kind, .paths = paths };

	/* What a marketplace has checked out is named as a pack. */
	if (!paths.n || (work_tree && !r->repo->has_items)) {
		strings_release(&paths);
		return;
	}
	h.name = xstrdup(name);
	h.repository = xstrdup(r->repo->name);
	str_set(&h.work_tree, work_tree);
	PUSH(*r->out, h);
}

static const char *work_tree_of(const struct repository_search *r,
				const struct git_tip *tip)
{
	EACH (c, r->checkouts)
		if (tip->kind == GIT_TIP_BRANCH && str_eq(c->branch, tip->name))
			return c->git.top;
	return NULL;
}

static void search_tip(struct repository_search *r, const struct git_tip *tip)
{
	static const enum elsewhere_kind kinds[] = {
		[GIT_TIP_BRANCH] = ELSEWHERE_BRANCH,
		[GIT_TIP_REMOTE] = ELSEWHERE_REMOTE,
		[GIT_TIP_STASH] = ELSEWHERE_STASH,
	};
	struct holding_files found = { 0 };
	struct strings paths = { 0 };

	for (size_t i = 0; i < GIT_TIP_PARTS; i++)
		search_commit(r, tip->commits[i], &found);
	list_paths(r, &found, tip->base, &paths);
	/* If no branch is followed, any of them may be pulled. */
	if (tip->kind == GIT_TIP_REMOTE &&
	    (!r->followed.n || strings_has(&r->followed, tip->name))) {
		r->repo->tracks = true;
		EACH (path, paths)
			strings_add_once(&r->repo->pulled, *path);
	}
	add_holding(r, kinds[tip->kind], tip->name, work_tree_of(r, tip),
		    paths);
}

static void search_checkout(struct repository_search *r,
			    const struct ref_checkout *c)
{
	struct git_id head = git_id_of(c->git.head), name = head;
	struct strings paths = { 0 }, staged = { 0 };
	struct holding_files found = { 0 };

	if (!c->branch) {
		name.s[ID_DIGITS] = '\0';
		search_commit(r, head, &found);
		list_paths(r, &found, git_id_of(NULL), &paths);
		add_holding(r, ELSEWHERE_DETACHED, name.s, c->git.top, paths);
	}
	holder_search_run(
		&r->search,
		file_set_of_index(&r->search.sets, c->git.top, c->git.own),
		&found);
	list_paths(r, &found, head, &staged);
	add_holding(r, ELSEWHERE_INDEX, "index", c->git.top, staged);
}

/* Within a kind, what is checked out comes first. */
static int by_kind(const void *pa, const void *pb)
{
	const struct holding *a = pa, *b = pb;
	int order = strverscmp(a->name, b->name);

	if (a->kind != b->kind)
		return COMPARE(a->kind, b->kind);
	if (!a->work_tree != !b->work_tree)
		return a->work_tree ? -1 : 1;
	return order ? order
		     : strcmp(span_of(a->work_tree).p, span_of(b->work_tree).p);
}

static int by_urgency(const void *pa, const void *pb)
{
	const struct git_tip *a = pa, *b = pb;

	return COMPARE(a->kind == GIT_TIP_REMOTE, b->kind == GIT_TIP_REMOTE);
}

void elsewhere_search_repository(struct elsewhere_search *s,
				 struct known_repository *repo)
{
	struct repository_search r = {
		.out = s->out,
		.repo = repo,
		.search = { .judge = &s->judge,
			    .scope = &repo->scope,
			    .top = repo->tops.v[0],
			    .sets.common = repo->common },
	};
	size_t first = s->out->n;
	char *described, *problem;

	EACH (top, repo->tops)
		item_scope_add(&repo->scope, &s->paths, *top, "");
	read_checkouts(&r);
	/* A partial clone has a problem, and may still have whole tips. */
	described = r.search.sets.problem;
	r.search.sets.problem = git_tips_read(repo->common, &r.tips);
	EACH (tip, r.tips)
		if (*tip->follows && work_tree_of(&r, tip))
			strings_add_once(&r.followed, tip->follows);
	/* Time may run out, so the user's own come first. */
	SORT(r.tips, by_urgency);
	EACH (c, r.checkouts)
		search_checkout(&r, c);
	EACH (tip, r.tips)
		search_tip(&r, tip);
	repo->tracks &= !r.search.sets.problem;
	if ((problem = described ? described : r.search.sets.problem))
		elsewhere_note_unsearched(s->out, repo->name, problem);
	if (s->out->n > first)
		qsort(s->out->v + first, s->out->n - first, sizeof(*s->out->v),
		      by_kind);

	EACH (c, r.checkouts) {
		git_repository_release(&c->git);
		free(c->branch);
	}
	free(r.checkouts.v);
	free(described);
	strings_release(&r.followed);
	git_tips_release(&r.tips);
	holder_search_release(&r.search);
	item_scope_release(&repo->scope);
}
