#include "scanner/reach/reach.h"

#include <errno.h>
#include <fnmatch.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/reach/fix.h"
#include "scanner/reach/preloads.h"
#include "scanner/reach/remarks.h"
#include "scanner/text/plain.h"
#include "scanner/tree/imports.h"

const char *verdict_name(enum reach_verdict verdict)
{
	static const char *const names[] = { "REACHABLE", "DARK", "DUPLICATE",
					     "GONE" };

	return names[verdict];
}

/* Takes over the reason. */
static struct route_verdict *verdict_new(const char *name,
					 enum reach_verdict kind, char *reason)
{
	struct route_verdict *verdict = xcalloc(1, sizeof(*verdict));

	*verdict = (struct route_verdict){ .name = xstrdup(name),
					   .kind = kind,
					   .reason = reason };
	return verdict;
}

void route_verdict_free(struct route_verdict *verdict)
{
	if (!verdict)
		return;
	free(verdict->name);
	free(verdict->reason);
	free(verdict->fix);
	free(verdict->compare);
	free(verdict);
}

static const struct catalog *catalog_of(struct reach *r, size_t harness)
{
	if (!r->catalogs[harness].config)
		catalog_init(&r->catalogs[harness], &r->configs[harness],
			     &r->inventory, r->options.ignore);
	return &r->catalogs[harness];
}

static struct route_verdict *judge_dark(struct reach *r,
					const struct catalog *c,
					const struct load_status *skill,
					const char *name)
{
	const char *gone = r->options.departed(r->options.context, name);
	const struct profiles *profiles = r->options.profiles;
	const struct skill_file *file = skill->item->file;
	const char *separator = "; it loads in ";
	struct buf reason = { 0 };
	struct route_verdict *verdict;

	if (skill->state != LOAD_FOREIGN) {
		path_abbreviate(&reason, skill->path);
		buf_adds(&reason, ": ");
	}
	if (skill->reason &&
	    (skill->state > LOAD_SHADOWED || !str_eq(skill->wrong_name, name)))
		buf_adds(&reason, skill->reason);
	else
		buf_addf(&reason, "%s knows it only as '%s'",
			 c->config->profile->name, skill->name);
	for (size_t i = 0; !skill->root && file && i < profiles->n; i++) {
		const struct load_status *other =
			table_get(&catalog_of(r, i)->best, POINTER_KEY(file));

		if (other && other->state == LOAD_OFFERED) {
			buf_addf(&reason, "%s%s", separator,
				 profiles->v[i].name);
			separator = ", ";
		}
	}
	/* This file may be a stale copy of a skill that used to load. */
	if (gone && (skill->state >= LOAD_MISPLACED || !file))
		buf_addf(&reason, "; note that %s", gone);
	verdict = verdict_new(name, VERDICT_DARK, buf_detach(&reason));
	verdict->skill = skill;
	if (!r->options.no_fixes)
		verdict->fix = fix_command(skill, c->config, name);
	return verdict;
}

struct route_verdict *reach_judge_name(struct reach *r, size_t harness,
				       const char *name, bool for_person)
{
	const struct catalog *c = catalog_of(r, harness);
	const struct named_skills *named = table_get(&c->names, span_of(name));
	/* The worst state in which the one who asks can load a skill. */
	enum load_state worst = for_person ? LOAD_USER_ONLY : LOAD_UNLISTED;
	struct route_verdict *verdict = NULL;
	struct name_match all;
	const char *gone;

	catalog_match(c, name, &all);
	if (all.skills.n + all.bundled > 1 && !all.identical)
		verdict = verdict_new(
			name, VERDICT_DUPLICATE,
			name_match_describe(&all, c->config->profile));
	else if (all.skills.n && all.skills.v[0]->state > worst)
		verdict = judge_dark(r, c, all.skills.v[0], name);
	else if (all.skills.n || all.bundled)
		verdict = verdict_new(name, VERDICT_REACHABLE, NULL);
	else if (named)
		verdict = judge_dark(r, c, named->skills.v[0], name);
	else if ((gone = r->options.departed(r->options.context, name)))
		verdict = verdict_new(name, VERDICT_GONE, xstrdup(gone));
	if (verdict && verdict->kind == VERDICT_DUPLICATE && all.skills.n > 1) {
		verdict->rival = all.skills.v[1];
		verdict->compare =
			compare_command(all.skills.v[0], verdict->rival);
	}
	if (verdict && all.skills.n)
		verdict->skill = all.skills.v[0];
	if (verdict)
		verdict->for_person = for_person;
	free(all.skills.v);
	return verdict;
}

static bool leads_to_skill(const char *dir, const char *path)
{
	char *full = path_absolute(dir, path),
	     *file = full ? path_join(full, SKILL_FILE) : NULL;
	struct stat st;
	bool exists =
		full &&
		file_stat(span_ends(span_of(full), SKILL_FILE) ? full : file,
			  &st) == 0;

	free(full);
	free(file);
	return exists;
}

/* The model reads a path for itself, so no loader's rules apply to it. */
static struct route_verdict *judge_path(struct reach *r,
					const struct catalog *c,
					const char *path, const char *from)
{
	char *dir = xstrdup(from), *folder = path_absolute("/", path);
	const struct named_skills *named;
	struct route_verdict *verdict = NULL;
	struct buf reason = { 0 };
	const char *name, *gone;
	bool exists;

	path_up(dir);
	exists = leads_to_skill(dir, path);
	for (size_t i = 0; i < r->project.dirs.n && i <= r->project.top; i++)
		exists = exists || leads_to_skill(r->project.dirs.v[i], path);
	if (folder && str_eq(path_base(folder), SKILL_FILE))
		path_up(folder);
	name = path_base(folder ? folder : path);
	named = table_get(&c->names, span_of(name));
	gone = r->options.departed(r->options.context, name);
	if (exists ||
	    (named && span_ends(span_of(named->skills.v[0]->path), path))) {
		verdict = verdict_new(name, VERDICT_REACHABLE, NULL);
	} else if (named && span_has(span_of(path), SKILL_FILE)) {
		buf_addf(&reason, "there is no %s; the skill is at ", path);
		path_abbreviate(&reason, named->skills.v[0]->path);
		verdict = verdict_new(name, VERDICT_DARK, buf_detach(&reason));
	} else if (gone && !named) {
		verdict = verdict_new(name, VERDICT_GONE, xstrdup(gone));
	}
	if (verdict)
		verdict->by_path = true;
	free(folder);
	free(dir);
	return verdict;
}

/* A path to another file of a skill counts only once the skill is gone. */
static struct route_verdict *judge_member(struct reach *r,
					  const struct catalog *c,
					  const char *path, const char *from)
{
	struct span whole = span_of(path);
	size_t end = span_find(whole, "skills/") + strlen("skills/");
	struct route_verdict *verdict;
	char *folder;

	end += span_find(span_skip(whole, end), "/");
	if (end + 1 >= whole.n || span_ends(whole, SKILL_FILE))
		return NULL;
	folder = span_dup(span_take(whole, end));
	verdict = judge_path(r, c, folder, from);
	free(folder);
	if (verdict && verdict->kind == VERDICT_GONE)
		return verdict;
	route_verdict_free(verdict);
	return NULL;
}

void reach_open(struct reach *r, const struct reach_options *options,
		const char *cwd, bool repository_only)
{
	size_t n = options->profiles->n;
	struct strings roots = { 0 };

	*r = (struct reach){ .options = *options,
			     .inventory.deadline = options->deadline,
			     .inventory.interrupt = options->interrupt };
	project_init(&r->project, cwd,
		     repository_only ? FOR_REPOSITORY : FOR_SESSION,
		     &r->documents);
	r->configs = xcalloc(n, sizeof(*r->configs));
	r->catalogs = xcalloc(n, sizeof(*r->catalogs));
	for (size_t i = 0; i < n; i++) {
		const struct profile *p = &options->profiles->v[i];

		harness_config_init(&r->configs[i], &r->project, p);
		EACH (root, r->configs[i].roots) {
			strings_add(&roots, root->path);
			if (root->layout.flat == FLAT_COMMAND)
				inventory_list_commands(&r->inventory,
							root->path);
		}
		/* A project root may lie above where the harness searches. */
		EACH (pattern, p->project_roots)
			project_paths(&r->project, *pattern, SEARCH_PARENTS,
				      &roots);
	}
	EACH (root, *options->more_roots) {
		if (repository_only &&
		    !path_below(*root, r->project.dirs.v[r->project.top]))
			continue;
		if (strchr(*root, '*'))
			path_glob_any(*root, &roots);
		else
			strings_add(&roots, *root);
	}
	EACH (root, roots)
		inventory_list(&r->inventory, *root);
	strings_release(&roots);
}

void reach_close(struct reach *r)
{
	for (size_t i = 0; r->configs && i < r->options.profiles->n; i++) {
		catalog_release(&r->catalogs[i]);
		harness_config_release(&r->configs[i]);
	}
	free(r->catalogs);
	free(r->configs);
	inventory_release(&r->inventory);
	project_release(&r->project);
	documents_release(&r->documents);
}

bool reach_has_root(const struct reach *r, const char *root)
{
	EACH (pattern, *r->options.more_roots)
		if (fnmatch(*pattern, root, FNM_PATHNAME) == 0)
			return true;
	return table_get(&r->inventory.by_root, span_of(root));
}

static bool has_home(const struct reach *r, size_t harness)
{
	const char *home = r->options.profiles->v[harness].home;
	struct stat st;

	return home && r->project.scope != FOR_REPOSITORY &&
	       file_stat(home, &st) == 0;
}

/*
 * A harness is in use if it has a home. If none has, as in CI, a harness is in
 * use if it has skills and instruction files.
 */
bool reach_in_use(struct reach *r, size_t harness)
{
	const struct harness_config *h = &r->configs[harness];
	bool has_skills = false;

	if (has_home(r, harness))
		return true;
	for (size_t i = 0; h->profile->home && i < r->options.profiles->n; i++)
		if (has_home(r, i))
			return false;
	EACH (root, h->roots)
		has_skills |=
			!root->untrusted &&
			inventory_list(&r->inventory, root->path)->items.n;
	return has_skills && (h->instructions.n || r->options.more_routes->n);
}

/* One harness's search for routes. */
struct route_search {
	struct reach *r;
	size_t harness;
	struct reach_report *out;
	struct table files;	/* by real path */
	struct table verdicts;	/* by name or path */
	struct table missing;	/* by name and place */
	struct strings imports; /* that are yet to be searched */
	/* The file that is being searched, and the skill that it is in: */
	const char *file;
	const struct load_status *within;
};

static bool is_known(void *context, struct span text)
{
	const struct route_search *s = context;
	const struct catalog *c = s->out->catalog;
	char name[256];

	if (table_get(&c->names, text))
		return true;
	snprintf(name, sizeof(name), "%.*s", (int)MIN(text.n, sizeof(name)),
		 text.p);
	return strings_has(&c->config->profile->loading.bundled, name) ||
	       s->r->options.departed(s->r->options.context, name);
}

/* An import that leads to no file is most likely someone's name. */
static void add_imports(struct route_search *s, struct span text,
			const char *real)
{
	struct strings paths = { 0 };
	struct stat st;

	imports_find(text, real, SIZE_MAX, &paths);
	EACH (path, paths)
		if (!str_eq(path_base(*path), SKILL_FILE) &&
		    (file_stat(*path, &st) == 0 ? S_ISREG(st.st_mode)
						: errno == EACCES))
			strings_add(&s->imports, *path);
	strings_release(&paths);
}

/* Instructions may be written for another harness than the one judged. */
static bool is_built_in(const struct profiles *profiles, const char *name)
{
	EACH (p, *profiles)
		if (strings_has(&p->loading.bundled, name) ||
		    strings_has(&p->loading.built_in, name))
			return true;
	return false;
}

/* The repository of a pack speaks of its own skills, which load elsewhere. */
static bool is_in_pack(const struct project *project, const char *name)
{
	const char *top =
		project->dirs
			.v[project->top < project->dirs.n ? project->top : 0];
	const char *prefix = strrchr(name, ':');
	char *path = path_join("skills", prefix ? prefix + 1 : name);
	bool found = leads_to_skill(top, path) ||
		     leads_to_skill(top, path_base(path));

	free(path);
	return found;
}

static void add_missing(struct route_search *s, const struct mention *m)
{
	char *name = span_dup(m->text),
	     *key = xformat("%s\n%zu\n%s", name, m->line, s->file);

	if (table_add(&s->missing, span_of(key)) &&
	    !is_built_in(s->r->options.profiles, name) &&
	    !is_in_pack(&s->r->project, name))
		PUSH(s->out->missing,
		     (struct missing_route){ name, s->file, m->line,
					     m->wording });
	else
		free(name);
	free(key);
}

/* A skill is somewhere if another route gives its path. */
static void drop_found(struct reach_report *out)
{
	struct table found = { 0 };
	size_t n = 0;

	EACH (verdict, out->verdicts)
		table_add(&found, span_of((*verdict)->name));
	EACH (route, out->missing)
		if (table_get(&found, span_of(route->name)))
			free(route->name);
		else
			out->missing.v[n++] = *route;
	out->missing.n = n;
	table_release(&found, NULL);
}

static bool names_itself(const struct load_status *skill, const char *name)
{
	return skill &&
	       (str_eq(skill->name, name) || str_eq(skill->bare, name));
}

static void on_mention(void *context, const struct mention *m)
{
	struct route_search *s = context;
	const struct catalog *c = s->out->catalog;
	const char *asker = m->for_person ? "person" : "model";
	bool is_path = m->kind == MENTION_PATH;
	struct route_verdict *verdict;
	char *text, *key;

	if (m->kind == MENTION_UNKNOWN) {
		s->out->not_skills++;
		return;
	}
	if (m->kind == MENTION_MISSING) {
		add_missing(s, m);
		return;
	}
	text = span_dup(m->text);
	key = xformat("%s\n%s", text, is_path ? s->file : asker);
	if (!(verdict = table_get(&s->verdicts, span_of(key)))) {
		verdict = is_path ? judge_path(s->r, c, text, s->file)
				  : reach_judge_name(s->r, s->harness, text,
						     m->for_person);
		if (!verdict && is_path)
			verdict = judge_member(s->r, c, text, s->file);
		if (verdict) {
			table_put(&s->verdicts, span_of(key), verdict);
			PUSH(s->out->verdicts, verdict);
		}
	}
	if (!verdict)
		s->out->not_skills++;
	else if (!names_itself(s->within, text))
		PUSH(s->out->routes,
		     (struct route){ verdict, s->file, m->line, m->wording,
				     m->firm, m->as_skill, s->within });
	free(key);
	free(text);
}

/* Decodes a file, and turns each lone CR, a line end in Markdown, into LF. */
static struct span as_lines(struct buf *bytes, struct buf *scratch)
{
	struct span text = plain_decode(buf_span(bytes), scratch);
	struct buf *owner = scratch->n ? scratch : bytes;

	for (size_t i = 0; i + 1 < owner->n; i++)
		if (owner->p[i] == '\r' && owner->p[i + 1] != '\n')
			owner->p[i] = '\n';
	return text;
}

static bool has_route(const struct route_search *s, struct span name,
		      size_t line)
{
	for (size_t i = s->out->routes.n; i > 0; i--) {
		const struct route *route = &s->out->routes.v[i - 1];

		if (route->file != s->file)
			break;
		if (route->line == line && span_is(name, route->verdict->name))
			return true;
	}
	return false;
}

/* The search of the prose may have found the same name on the same line. */
static void on_preload(void *context, const struct mention *m)
{
	struct route_search *s = context;

	if (has_route(s, m->text, m->line))
		return;
	on_mention(s, m);
	if (!is_known(s, m->text))
		add_missing(s, m);
}

static void search_file(struct route_search *s, const char *path,
			const struct load_status *within)
{
	const struct reach_options *options = &s->r->options;
	struct mentions m = { .keywords = options->keywords,
			      .calls = &options->profiles->calls,
			      .is_known = is_known,
			      .report = on_mention,
			      .context = s };
	struct buf bytes = { 0 }, scratch = { 0 };
	char *real = path_real(path);
	struct span text;
	size_t first;

	if (!table_add(&s->files, span_of(real)) ||
	    (options->searches && !options->searches(options->context, real)))
		goto out;
	if (file_read(path, &bytes, INSTRUCTIONS_MAX) < 0) {
		const char *cause = errno == EFBIG
					    ? "it is over the limit of 4 MiB"
					    : file_read_error(errno);

		PUSH(s->out->unreadable, xformat("%s: %s", path, cause));
		goto out;
	}
	strings_add(&s->out->files, path);
	s->file = s->out->files.v[s->out->files.n - 1];
	s->within = within;
	text = as_lines(&bytes, &scratch);
	first = within ? within->item->file->front.body : 1;
	if (options->mentions)
		mentions_find_cached(&m, options->mentions, text, first);
	else
		mentions_find(&m, text, first);
	if (!within) {
		preloads_find(text, on_preload, s);
		add_imports(s, text, real);
	}
out:
	buf_release(&bytes);
	buf_release(&scratch);
	free(real);
}

static void add_root_errors(struct reach *r, const struct harness_root *root,
			    struct reach_report *out)
{
	const struct root_listing *listing =
		inventory_list(&r->inventory, root->path);

	EACH (error, listing->errors)
		strings_add(&out->unreadable, *error);
	if (listing->cut && listing->cut <= root->layout.max_depth)
		PUSH(out->unreadable,
		     xformat("%s: it has too many folders to search %s",
			     root->path,
			     r->inventory.deadline ? "in time"
						   : "(the limit is 50,000)"));
	/* A skill that deep may load, or be what an unknown name asks for. */
	if (listing->too_deep &&
	    (root->layout.max_depth >= INVENTORY_DEPTH_MAX || out->not_skills ||
	     out->missing.n))
		PUSH(out->unreadable,
		     xformat("%s: it has folders too deep to search (the limit "
			     "is 64 levels)",
			     root->path));
}

void reach_judge(struct reach *r, size_t harness, struct reach_report *out)
{
	const struct catalog *c = catalog_of(r, harness);
	struct route_search s = { .r = r, .harness = harness, .out = out };

	*out = (struct reach_report){ .catalog = c };
	if (r->options.mentions)
		mention_cache_next_round(r->options.mentions);
	EACH (error, c->config->errors)
		strings_add(&out->unreadable, *error);
	EACH (path, c->config->instructions)
		search_file(&s, *path, NULL);
	EACH (path, *r->options.more_routes)
		search_file(&s, *path, NULL);
	for (size_t i = 0; i < s.imports.n; i++)
		search_file(&s, s.imports.v[i], NULL);
	EACH (skill, c->skills)
		if (r->options.all && skill->state < LOAD_SHADOWED)
			search_file(&s, skill->path, skill);
	strings_release(&s.imports);
	table_release(&s.files, NULL);
	table_release(&s.verdicts, NULL);
	table_release(&s.missing, NULL);
	drop_found(out);
	EACH (root, c->config->roots)
		add_root_errors(r, root, out);
	remarks_add(out);
	if (out->unreadable.n)
		out->blind = "something that it reads is unreadable";
	else if (!c->skills.n)
		out->blind = "there are no skills in any root";
	else if (!out->files.n)
		out->blind = "there are no routes: it reads no instruction "
			     "file here";
	else if (!out->routes.n && out->missing.n)
		out->blind = "there are no routes to a skill that is here";
	else if (!out->routes.n)
		out->blind = "there are no routes: its instruction files name "
			     "no skill";
}

void reach_report_release(struct reach_report *report)
{
	EACH (verdict, report->verdicts)
		route_verdict_free(*verdict);
	EACH (route, report->missing)
		free(route->name);
	EACH (remark, report->remarks)
		free(remark->text);
	free(report->verdicts.v);
	free(report->routes.v);
	free(report->missing.v);
	free(report->remarks.v);
	strings_release(&report->unreadable);
	strings_release(&report->files);
}
