#include "scanner/reach/reach.h"

#include <errno.h>
#include <fnmatch.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/reach/mention.h"
#include "scanner/text/plain.h"

#define INSTRUCTIONS_MAX (4 * MIB)

/* Deeper imports wait their turn, so that a chain cannot use up the stack. */
#define IMPORT_DEPTH 5

/* A skill anywhere from here to the top of the project is one that exists. */
static void stock_shelves(struct reach *r, const struct harness_config *h)
{
	struct strings paths = { 0 };

	EACH (root, h->roots)
		inventory_shelf(&r->inventory, root->path);
	EACH (pattern, h->profile->project_roots)
		site_paths(&r->site, *pattern, SEARCH_PARENTS, &paths);
	EACH (path, paths)
		inventory_shelf(&r->inventory, *path);
	strings_release(&paths);
}

static void stock_matches(struct reach *r, const char *pattern)
{
	struct strings found = { 0 };

	if (strchr(pattern, '*'))
		path_matches(pattern, &found);
	else
		strings_add(&found, pattern);
	EACH (path, found)
		inventory_shelf(&r->inventory, *path);
	strings_release(&found);
}

void reach_open(struct reach *r, const char *cwd, bool repository_only)
{
	size_t n = r->profiles->n;

	site_init(&r->site, cwd, repository_only);
	r->settings = xcalloc(n, sizeof(*r->settings));
	r->catalogs = xcalloc(n, sizeof(*r->catalogs));
	for (size_t i = 0; i < n; i++) {
		setting_init(&r->settings[i], &r->site, &r->profiles->v[i]);
		stock_shelves(r, &r->settings[i]);
	}
	EACH (root, *r->more_roots)
		if (!repository_only ||
		    path_below(*root, r->site.dirs.v[r->site.top]))
			stock_matches(r, *root);
}

void reach_close(struct reach *r)
{
	for (size_t i = 0; r->settings && i < r->profiles->n; i++) {
		catalog_release(&r->catalogs[i]);
		setting_release(&r->settings[i]);
	}
	free(r->catalogs);
	free(r->settings);
	inventory_release(&r->inventory);
	site_release(&r->site);
}

bool reach_has_root(const struct reach *r, const char *root)
{
	EACH (pattern, *r->more_roots)
		if (fnmatch(*pattern, root, FNM_PATHNAME) == 0)
			return true;
	return table_get(&r->inventory.by_root, span_of(root));
}

const struct catalog *reach_catalog(struct reach *r, size_t harness)
{
	if (!r->catalogs[harness].setting)
		catalog_init(&r->catalogs[harness], &r->settings[harness],
			     &r->inventory, r->ignore);
	return &r->catalogs[harness];
}

static bool has_home(const struct reach *r, size_t harness)
{
	const char *home = r->profiles->v[harness].home;
	struct stat st;

	return home && !r->site.repository_only && file_stat(home, &st) == 0;
}

/* Where no harness has left its folder, as in CI, the skills have to tell. */
bool reach_in_use(struct reach *r, size_t harness)
{
	const struct harness_config *h = &r->settings[harness];
	bool stocked = false;

	if (has_home(r, harness))
		return true;
	for (size_t i = 0; h->profile->home && i < r->profiles->n; i++)
		if (has_home(r, i))
			return false;
	EACH (root, h->roots)
		stocked |= !root->untrusted &&
			   inventory_shelf(&r->inventory, root->path)->items.n;
	return stocked && (h->instructions.n || r->more_routes->n);
}

/* One harness's search for routes. */
struct search_state {
	struct reach *r;
	struct reach_report *out;
	struct table files;	/* by real path */
	struct table rulings;	/* by name or path */
	struct strings imports; /* that wait */
	/* The file in hand: */
	const char *file;
	const struct load_status *within;
	int depth;
};

static void search_file(struct search_state *s, const char *path,
			const struct load_status *within, int depth);

static bool is_known(void *context, struct span text)
{
	const struct search_state *s = context;
	const struct catalog *c = s->out->catalog;
	char name[256];

	if (table_get(&c->names, text))
		return true;
	snprintf(name, sizeof(name), "%.*s", (int)MIN(text.n, sizeof(name)),
		 text.p);
	return strings_has(&c->setting->profile->loading.bundled, name) ||
	       s->r->departed(s->r->context, name);
}

static const struct route_verdict *
ruling_for(struct search_state *s, const struct mention *m, const char *text)
{
	const struct catalog *c = s->out->catalog;
	bool is_path = m->kind == MENTION_PATH;
	const char *asker = m->for_person ? "person" : "model";
	char *key = xformat("%s\n%s", text, is_path ? s->file : asker);
	struct route_verdict *ruling = table_get(&s->rulings, span_of(key));

	if (!ruling) {
		ruling = is_path ? rule_on_path(s->r, c, text, s->file)
				 : rule_on_name(s->r, c, text, m->for_person);
		if (ruling) {
			table_put(&s->rulings, span_of(key), ruling);
			PUSH(s->out->rulings, ruling);
		}
	}
	free(key);
	return ruling;
}

static void follow_import(struct search_state *s, const char *text)
{
	char *dir = path_real(s->file), *path;
	struct stat st;

	path_up(dir);
	path = path_absolute(dir, text);
	if (path && !s->within &&
	    (file_stat(path, &st) == 0 ? S_ISREG(st.st_mode)
				       : errno == EACCES)) {
		if (s->depth < IMPORT_DEPTH)
			search_file(s, path, NULL, s->depth + 1);
		else
			strings_add(&s->imports, path);
	}
	free(path);
	free(dir);
}

static void on_mention(void *context, const struct mention *m)
{
	struct search_state *s = context;
	char *text = span_dup(m->text);
	const struct route_verdict *ruling = NULL;

	if (m->kind == MENTION_IMPORT)
		follow_import(s, text);
	else if (m->kind != MENTION_UNKNOWN)
		ruling = ruling_for(s, m, text);
	if (!ruling)
		s->out->not_skills += m->kind != MENTION_IMPORT;
	else if (!s->within || !str_eq(s->within->name, text))
		PUSH(s->out->routes,
		     (struct route){ ruling, s->file, m->line });
	free(text);
}

static const char *why_unreadable(int error)
{
	if (error == EFBIG)
		return "it is over the limit of 4 MiB";
	return error == EINVAL ? "it is not a regular file" : strerror(error);
}

/* Markdown lets a line end in CR alone. */
static struct span as_lines(struct buf *bytes, struct buf *scratch)
{
	struct span text = plain_decode(buf_span(bytes), scratch);
	struct buf *holder = scratch->n ? scratch : bytes;

	for (size_t i = 0; i + 1 < holder->n; i++)
		if (holder->p[i] == '\r' && holder->p[i + 1] != '\n')
			holder->p[i] = '\n';
	return text;
}

static void search_file(struct search_state *s, const char *path,
			const struct load_status *within, int depth)
{
	struct mentions m = { s->r->keywords, is_known, on_mention, s };
	const struct search_state outer = *s;
	struct buf bytes = { 0 }, scratch = { 0 };
	char *real = path_real(path);

	if (!table_add(&s->files, span_of(real)))
		goto out;
	if (file_read(path, &bytes, INSTRUCTIONS_MAX) < 0) {
		PUSH(s->out->unreadable,
		     xformat("%s: %s", path, why_unreadable(errno)));
		goto out;
	}
	strings_add(&s->out->files, path);
	s->file = s->out->files.v[s->out->files.n - 1];
	s->within = within;
	s->depth = depth;
	mentions_find(&m, as_lines(&bytes, &scratch),
		      within ? within->item->file->front.body : 1);
	s->file = outer.file;
	s->within = outer.within;
	s->depth = outer.depth;
out:
	buf_release(&bytes);
	buf_release(&scratch);
	free(real);
}

static void find_routes(struct reach *r, struct reach_report *out)
{
	struct search_state s = { .r = r, .out = out };
	const struct catalog *c = out->catalog;

	EACH (path, c->setting->instructions)
		search_file(&s, *path, NULL, 0);
	EACH (path, *r->more_routes)
		search_file(&s, *path, NULL, 0);
	for (size_t i = 0; i < s.imports.n; i++)
		search_file(&s, s.imports.v[i], NULL, 0);
	EACH (o, c->offers)
		if (r->all && o->standing < STANDING_SHADOWED)
			search_file(&s, o->route, o, 0);
	strings_release(&s.imports);
	table_release(&s.files, NULL);
	table_release(&s.rulings, NULL);
}

static void add_troubles(struct reach *r, const struct site_root *root,
			 struct reach_report *out)
{
	const struct root_listing *shelf =
		inventory_shelf(&r->inventory, root->path);

	EACH (trouble, shelf->troubles)
		strings_add(&out->unreadable, *trouble);
	if (shelf->cut && shelf->cut <= root->layout.max_depth)
		PUSH(out->unreadable,
		     xformat("%s: it has too many folders to search %s",
			     root->path,
			     r->inventory.deadline ? "in time"
						   : "(the limit is 50,000)"));
	/* A skill down there may load, or be what an unknown name asks for. */
	if (shelf->too_deep &&
	    (root->layout.max_depth >= INVENTORY_DEPTH_MAX || out->not_skills))
		PUSH(out->unreadable,
		     xformat("%s: it has folders too deep to search (the limit "
			     "is 64 levels)",
			     root->path));
}

void reach_judge(struct reach *r, size_t harness, struct reach_report *out)
{
	const struct catalog *c = reach_catalog(r, harness);

	*out = (struct reach_report){ .catalog = c };
	EACH (trouble, c->setting->troubles)
		strings_add(&out->unreadable, *trouble);
	find_routes(r, out);
	EACH (root, c->setting->roots)
		add_troubles(r, root, out);
	add_remarks(out);
	if (out->unreadable.n)
		out->blind = "something that it reads is unreadable";
	else if (!c->offers.n)
		out->blind = "there are no skills in any root";
	else if (!out->files.n)
		out->blind = "there are no routes: it reads no instruction "
			     "file here";
	else if (!out->routes.n)
		out->blind = "there are no routes: its instruction files name "
			     "no skill";
}

void reach_report_release(struct reach_report *report)
{
	EACH (it, report->rulings) {
		free((*it)->name);
		free((*it)->reason);
		free((*it)->fix);
		free((*it)->compare);
		free(*it);
	}
	EACH (remark, report->remarks)
		free(remark->text);
	free(report->rulings.v);
	free(report->routes.v);
	free(report->remarks.v);
	strings_release(&report->unreadable);
	strings_release(&report->files);
}
