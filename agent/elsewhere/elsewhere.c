#include "agent/elsewhere/search.h"

#include "scanner/base/clock.h"
#include "scanner/base/error.h"

/* For all repositories together. */
#define SEARCH_FOR (2 * MINUTE)

const char *elsewhere_kind_name(enum elsewhere_kind kind)
{
	static const char *const names[ELSEWHERE_KINDS] = {
		"branch", "detached", "index", "stash", "remote", "pack",
	};

	return names[kind];
}

void elsewhere_note_unsearched(struct elsewhere *out, const char *repository,
			       const char *reason)
{
	struct repository_gap u = { .reason = xstrdup(reason) };

	str_set(&u.repository, repository);
	PUSH(out->unsearched, u);
}

static void add_around(struct elsewhere_search *s, const char *path)
{
	const char *top;
	struct known_repository *repo = elsewhere_add_repository(s, path, &top);

	if (repo)
		repo->has_items = true;
}

static void find_repositories(struct elsewhere_search *s)
{
	EACH (dir, s->paths.projects)
		add_around(s, *dir);
	EACH (place, s->paths.places)
		add_around(s, *place);
	EACH (v, s->paths.latest)
		if (!v->work_tree ||
		    !table_get(&s->by_top, span_of(v->work_tree)))
			add_around(s, v->path);
	elsewhere_find_upstreams(s);
}

static int by_name(const void *a, const void *b)
{
	return strcmp((*(struct known_repository *const *)a)->name,
		      (*(struct known_repository *const *)b)->name);
}

static void search_release(struct elsewhere_search *s)
{
	EACH (it, s->repositories) {
		struct known_repository *repo = *it;

		free(repo->common);
		free(repo->name);
		strings_release(&repo->tops);
		strings_release(&repo->pulled);
		item_scope_release(&repo->scope);
		free(repo);
	}
	EACH (u, s->upstreams)
		free(u->path);
	free(s->repositories.v);
	free(s->upstreams.v);
	table_release(&s->by_common, NULL);
	table_release(&s->by_top, NULL);
	packs_release(&s->installs);
	item_paths_release(&s->paths);
	holder_judge_release(&s->judge);
}

void elsewhere_find(struct elsewhere *out, const struct settings *settings,
		    struct revoke_check *c, const struct revocation *r,
		    const struct affected *affected)
{
	struct error pending = error_take();
	struct ignore ignore;
	struct elsewhere_search s = {
		.out = out,
		.settings = settings,
		.store = c->lineage.store,
		.judge = { .check = c,
			   .r = r,
			   .ignore = &ignore,
			   .lacks_text = c->text.missing ||
					 c->source.containing.fault,
			   .deadline = clock_steady() + SEARCH_FOR },
	};

	if (ignore_load(&ignore, settings->rules_dir) == 0 &&
	    item_paths_load(&s.paths, settings, s.store) == 0) {
		find_repositories(&s);
		SORT(s.repositories, by_name);
		EACH (repo, s.repositories)
			elsewhere_search_repository(&s, *repo);
		elsewhere_name_packs(&s, affected);
	} else {
		elsewhere_note_unsearched(out, NULL,
					  "the rules cannot be read");
	}
	search_release(&s);
	ignore_release(&ignore);
	error_clear();
	if (pending.kind)
		error_raise(&pending);
	error_release(&pending);
}

void elsewhere_release(struct elsewhere *list)
{
	EACH (h, *list) {
		free(h->name);
		free(h->repository);
		free(h->work_tree);
		free(h->source);
		free(h->revision);
		strings_release(&h->paths);
	}
	EACH (u, list->unsearched) {
		free(u->repository);
		free(u->reason);
	}
	free(list->v);
	free(list->unsearched.v);
}

void elsewhere_encode(json_object *o, const struct elsewhere *list)
{
	json_object *array = json_set_array(o, "elsewhere"), *item;

	EACH (h, *list) {
		item = json_add_object(array);
		json_set_str(item, "kind", elsewhere_kind_name(h->kind));
		json_set_str(item, "name", h->name);
		json_set_str(item, "repository", h->repository);
		json_set_strings(item, "paths", &h->paths);
		if (h->kind != ELSEWHERE_PACK) {
			json_set_str(item, "work_tree", h->work_tree);
			continue;
		}
		json_set_str(item, "source", h->source);
		json_set_str(item, "revision", h->revision);
		json_set_bool(item, "presumed", h->presumed);
	}
	array = json_set_array(o, "not_searched");
	EACH (u, list->unsearched) {
		item = json_add_object(array);
		json_set_str(item, "repository", u->repository);
		json_set_str(item, "reason", u->reason);
	}
}
