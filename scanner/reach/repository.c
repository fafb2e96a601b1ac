#include "scanner/reach/repository.h"

#include "scanner/base/path.h"
#include "scanner/reach/installed.h"

/* The most folders below the top that are judged as projects. */
#define PROJECTS_MAX 1000

/* What lies in such a folder is a sample, or another project's. */
#define FOREIGN_FOLDERS                                                       \
	"__fixtures__ __tests__ fixture fixtures node_modules test testdata " \
	"tests"

struct survey {
	struct repository_routes *out;
	const struct repository_routes *before;
	struct reach_options options;
	const char *dir;
	struct strings files; /* absolute, and less the foreign ones */
	struct table routes;  /* by name and place */
	struct table
		in_roots; /* the real files of skills in a project's root */
	struct table
		*searched; /* for each harness, the files that it has read */
	struct buf departure;
	/* The pass that is under way: */
	size_t harness;
	bool installed;
};

/* A skill may be called `tests`, so what is below skills/ is not foreign. */
static bool is_foreign(const char *file)
{
	struct span rest = span_of(file), part;

	while (span_cut(&rest, '/', &part) && !span_in(part, "skills commands"))
		if (span_in(part, FOREIGN_FOLDERS) && rest.n &&
		    !span_is(rest, SKILL_FILE))
			return true;
	return false;
}

/*
 * Where `name`, as whole components, starts in a relative path; or NULL. With
 * `last`, it must also end the path.
 */
static const char *find_components(const char *file, const char *name,
				   bool last)
{
	size_t n = strlen(name);

	for (const char *at = file; n && (at = strstr(at, name)); at++)
		if ((at == file || at[-1] == '/') &&
		    (!at[n] || (!last && at[n] == '/')))
			return at;
	return NULL;
}

static const char *relative(const struct survey *s, const char *path)
{
	return path_below(path, s->dir);
}

static bool has_sign(const struct survey *s, const char *sign)
{
	EACH (file, s->files)
		if (find_components(relative(s, *file), sign, false))
			return true;
	return false;
}

/* Is it a root of a harness that is used? NULL stands for any harness. */
static bool is_root(const struct profiles *all, const bool *used,
		    const char *sign)
{
	for (size_t i = 0; i < all->n; i++)
		if ((!used || used[i]) &&
		    strings_has(&all->v[i].project_roots, sign))
			return true;
	return false;
}

/* A root is a weaker sign, since several harnesses may read it. */
static void find_harnesses(struct survey *s)
{
	const struct profiles *all = s->options.profiles;
	bool *plainly = xcalloc(all->n, sizeof(*plainly));

	for (size_t i = 0; i < all->n; i++)
		EACH (sign, all->v[i].signs)
			plainly[i] |= !is_root(all, NULL, *sign) &&
				      has_sign(s, *sign);
	for (size_t i = 0; i < all->n; i++) {
		s->out->used[i] = plainly[i];
		EACH (sign, all->v[i].signs)
			s->out->used[i] |= has_sign(s, *sign) &&
					   !is_root(all, plainly, *sign);
	}
	free(plainly);
}

/* No session starts in a harness's own folder. */
static bool is_harness_folder(const struct profiles *all, struct span dir)
{
	struct span name = span_skip(dir, span_find_last(dir, "/") + 1);

	EACH (p, *all)
		EACH (sign, p->signs)
			if (span_is(name, *sign))
				return true;
	return false;
}

static void add_project(const struct survey *s, struct table *seen,
			struct strings *out, const char *file,
			const char *start)
{
	struct span dir = { file, start ? (size_t)(start - file - 1) : 0 };

	if (start && table_add(seen, dir) &&
	    !is_harness_folder(s->options.profiles, dir))
		PUSH(*out, span_dup(dir));
}

/* The folders that have instructions or skills of their own, outermost first.
 */
static void find_projects(struct survey *s, struct strings *out)
{
	struct table seen = { 0 };

	table_add(&seen, span_of(s->dir));
	EACH (file, s->files)
		EACH (p, *s->options.profiles) {
			const char *below = relative(s, *file);

			EACH (name, p->loading.files.instructions.project)
				add_project(
					s, &seen, out, *file,
					find_components(below, *name, true));
			EACH (root, p->project_roots)
				add_project(
					s, &seen, out, *file,
					find_components(below, *root, false));
		}
	strings_sort(out);
	table_release(&seen, NULL);
}

/* Packs keep their skills below a folder called skills, or at the top. */
static bool is_shipped(const char *file)
{
	const char *slash = strchr(file, '/');

	return !slash || !strchr(slash + 1, '/') ||
	       find_components(file, "skills", false);
}

static void add_name(struct survey *s, const char *name, const char *file)
{
	if (name && relative(s, file) &&
	    !table_get(&s->out->names, span_of(name)))
		table_put(&s->out->names, span_of(name),
			  xstrdup(relative(s, file)));
}

/* A route can give the path of any skill, shipped or not. */
static void find_shipped(struct survey *s, struct strings *out)
{
	EACH (file, s->files) {
		char *dir;

		if (!str_eq(path_base(*file), SKILL_FILE) ||
		    table_get(&s->in_roots, span_of(*file)))
			continue;
		dir = xstrdup(*file);
		path_up(dir);
		if (!str_eq(dir, s->dir))
			add_name(s, path_base(dir), *file);
		if (is_shipped(relative(s, *file)))
			strings_add(out, dir);
		free(dir);
	}
}

static const char *departed(void *context, const char *name)
{
	struct survey *s = context;
	const char *file =
		s->before ? table_get(&s->before->names, span_of(name)) : NULL;

	if (!file)
		return NULL;
	buf_resize(&s->departure, 0);
	buf_addf(&s->departure,
		 "it was %s, and no skill that loads has its name now", file);
	return buf_str(&s->departure);
}

/* A file is judged in the outermost project that reads it. */
static bool searches(void *context, const char *path)
{
	struct survey *s = context;

	return relative(s, path) &&
	       (table_add(&s->searched[s->harness], span_of(path)) ||
		s->installed);
}

static char *with_relative_paths(const struct survey *s, const char *text)
{
	struct span rest = span_of(text);
	struct buf out = { 0 };

	for (size_t at; (at = span_find(rest, s->dir)) < rest.n;) {
		buf_add(&out, span_take(rest, at));
		rest = span_skip(rest, at + strlen(s->dir));
		if (span_starts(rest, "/"))
			rest = span_skip(rest, 1);
		else
			buf_addc(&out, '.');
	}
	buf_add(&out, rest);
	return buf_detach(&out);
}

static struct repository_route *route_at(struct survey *s, const char *file,
					 size_t line, const char *name)
{
	char *real = path_real(file),
	     *key = xformat("%s\n%zu\n%s", name, line, real);
	struct repository_route *route = table_get(&s->routes, span_of(key));

	if (!route) {
		route = xcalloc(1, sizeof(*route) + s->out->harnesses *
							    sizeof(*route->by));
		route->file = xstrdup(relative(s, real));
		route->line = line;
		route->name = xstrdup(name);
		table_put(&s->routes, span_of(key), route);
		PUSH(s->out->list, route);
	}
	free(key);
	free(real);
	return route;
}

/*
 * A line may give both a name and a path. The worse outcome counts, but a skill
 * that one of them finds is not gone.
 */
static bool outweighs(enum route_state a, enum route_state b)
{
	if (a == ROUTE_GONE || b == ROUTE_GONE)
		return a == ROUTE_GONE ? !b : a != ROUTE_UNSEEN;
	return a > b;
}

static void set_outcome(struct survey *s, struct repository_route *route,
			enum route_state state, const struct route_verdict *v)
{
	struct harness_outcomes *by = &route->by[s->harness];
	struct route_outcome *o = s->installed ? &by->installed : &by->here;

	if (!outweighs(state, o->state))
		return;
	free(o->reason);
	o->state = state;
	o->user_only = v && v->skill && v->skill->state == LOAD_USER_ONLY;
	o->reason = v && v->reason ? with_relative_paths(s, v->reason) : NULL;
}

static bool are_siblings(const struct load_status *a,
			 const struct load_status *b)
{
	char *dir = xstrdup(a->path);
	bool siblings =
		path_up(dir) && path_up(dir) && path_below(b->path, dir);

	free(dir);
	return siblings;
}

static enum route_state state_of(const struct survey *s,
				 const struct route_verdict *v)
{
	static const enum route_state states[] = {
		[VERDICT_REACHABLE] = ROUTE_WORKS,
		[VERDICT_DARK] = ROUTE_DARK,
		[VERDICT_DUPLICATE] = ROUTE_DUPLICATE,
		[VERDICT_GONE] = ROUTE_GONE,
	};

	/* Of some harnesses, all that is known is where they look. */
	if (!s->options.profiles->v[s->harness].loading.known)
		return v->kind == VERDICT_GONE || (v->skill && !v->skill->root)
			       ? states[v->kind]
			       : ROUTE_WORKS;
	/* A model that is offered PLUGIN:NAME, and asked for NAME, finds it. */
	if (v->kind == VERDICT_DARK && v->skill &&
	    v->skill->state == LOAD_OFFERED && str_eq(v->skill->bare, v->name))
		return ROUTE_WORKS;
	/* What a pack has for other harnesses is not installed in this one. */
	if (s->installed && v->skill && !v->skill->root)
		return ROUTE_UNSEEN;
	/* Two packs of one repository need not be installed together. */
	if (s->installed && v->kind == VERDICT_DUPLICATE &&
	    !(v->skill && v->rival && are_siblings(v->skill, v->rival) &&
	      are_siblings(v->rival, v->skill)))
		return ROUTE_WORKS;
	return states[v->kind];
}

/*
 * Most sessions start at the top, and read a nested file when they come to it.
 * So a skill that the top has is judged there. `top` may be NULL.
 */
static void add_route(struct survey *s, const struct route *found,
		      struct reach *top)
{
	const struct route_verdict *v = found->verdict;
	struct repository_route *route =
		route_at(s, found->file, found->line, v->name);
	struct route_verdict *above = NULL;

	route->wording = found->wording;
	route->by_path |= v->by_path;
	route->firm |= found->firm;
	route->in_skill |= found->in_skill;
	if (top && !v->by_path && v->kind != VERDICT_DUPLICATE)
		above = reach_judge_name(top, s->harness, v->name,
					 v->for_person);
	if (above && above->skill && above->skill->state <= LOAD_OFF)
		v = above;
	set_outcome(s, route, state_of(s, v), v);
	route_verdict_free(above);
}

static void add_report(struct survey *s, const struct reach_report *report,
		       struct reach *top)
{
	EACH (route, report->routes)
		add_route(s, route, top);
	EACH (missing, report->missing) {
		struct repository_route *route = route_at(
			s, missing->file, missing->line, missing->name);

		route->wording = missing->wording;
		set_outcome(s, route, ROUTE_MISSING, NULL);
	}
	EACH (skill, report->catalog->skills) {
		if (!skill->item->file)
			continue;
		if (!s->installed)
			table_add(&s->in_roots,
				  span_of(skill->item->file->path));
		add_name(s, skill->name, skill->item->file->path);
		add_name(s, skill->alias, skill->item->file->path);
		add_name(s, skill->bare, skill->item->file->path);
	}
}

/* A harness's settings do not matter where only other harnesses are used. */
static void add_unread(struct survey *s, const struct reach_report *report)
{
	bool any = false;

	for (size_t i = 0; i < s->out->harnesses; i++)
		any |= s->out->used[i];
	if (any && !s->out->used[s->harness] && !report->files.n)
		return;
	EACH (error, report->unreadable) {
		char *text = with_relative_paths(s, *error);

		strings_add_once(&s->out->unread, text);
		free(text);
	}
}

static void open_at(struct survey *s, struct reach *r, const char *dir)
{
	reach_open(r, &s->options, dir, true);
	for (size_t i = 0; i < s->out->harnesses; i++)
		r->configs[i].repository = s->dir;
}

static bool is_asked(const struct survey *s)
{
	return s->options.profiles->v[s->harness].loading.known ||
	       (!s->installed && (s->out->used[s->harness] ||
				  (s->before && s->before->used[s->harness])));
}

static void judge(struct survey *s, struct reach *r, struct reach *top)
{
	for (s->harness = 0; s->harness < s->out->harnesses; s->harness++) {
		struct reach_report report;

		if (!is_asked(s))
			continue;
		reach_judge(r, s->harness, &report);
		add_report(s, &report, top);
		add_unread(s, &report);
		reach_report_release(&report);
	}
}

static void judge_projects(struct survey *s)
{
	struct strings projects = { 0 };
	struct reach top, nested;

	open_at(s, &top, s->dir);
	judge(s, &top, NULL);
	find_projects(s, &projects);
	for (size_t i = 0; i < MIN(projects.n, PROJECTS_MAX); i++) {
		open_at(s, &nested, projects.v[i]);
		judge(s, &nested, &top);
		reach_close(&nested);
	}
	if (projects.n > PROJECTS_MAX)
		PUSH(s->out->unread,
		     xformat("%s: more than %d folders have instructions or "
			     "skills of their own",
			     relative(s, projects.v[PROJECTS_MAX]),
			     PROJECTS_MAX));
	reach_close(&top);
	strings_release(&projects);
}

static void judge_packs(struct survey *s)
{
	struct strings skills = { 0 };
	struct reach r;

	s->installed = true;
	find_shipped(s, &skills);
	open_at(s, &r, s->dir);
	if (installed_add(&r, &s->files, &skills))
		judge(s, &r, NULL);
	reach_close(&r);
	strings_release(&skills);
}

static int by_place(const void *pa, const void *pb)
{
	const struct repository_route
		*a = *(struct repository_route *const *)pa,
		*b = *(struct repository_route *const *)pb;
	int order = strcmp(a->file, b->file);

	if (!order)
		order = COMPARE(a->line, b->line);
	return order ? order : strcmp(a->name, b->name);
}

void repository_routes_find(struct repository_routes *out,
			    const struct reach_options *options,
			    const char *dir, const struct strings *files,
			    const struct repository_routes *before)
{
	static const struct strings none;
	size_t n = options->profiles->n;
	struct survey s = { .out = out, .before = before, .dir = dir };

	*out = (struct repository_routes){ .harnesses = n };
	out->used = xcalloc(n, sizeof(*out->used));
	s.searched = xcalloc(n, sizeof(*s.searched));
	s.options = (struct reach_options){ .profiles = options->profiles,
					    .keywords = options->keywords,
					    .ignore = options->ignore,
					    .mentions = options->mentions,
					    .more_roots = &none,
					    .more_routes = &none,
					    .departed = departed,
					    .searches = searches,
					    .context = &s,
					    .all = true };
	EACH (file, *files)
		if (!is_foreign(*file))
			PUSH(s.files, path_join(dir, *file));
	find_harnesses(&s);
	judge_projects(&s);
	judge_packs(&s);
	SORT(out->list, by_place);
	for (size_t i = 0; i < n; i++)
		table_release(&s.searched[i], NULL);
	free(s.searched);
	table_release(&s.routes, NULL);
	table_release(&s.in_roots, NULL);
	strings_release(&s.files);
	buf_release(&s.departure);
}

void repository_routes_release(struct repository_routes *routes)
{
	EACH (route, routes->list) {
		for (size_t i = 0; i < routes->harnesses; i++) {
			free((*route)->by[i].here.reason);
			free((*route)->by[i].installed.reason);
		}
		free((*route)->file);
		free((*route)->name);
		free(*route);
	}
	free(routes->list.v);
	free(routes->used);
	table_release(&routes->names, free);
	strings_release(&routes->unread);
}
