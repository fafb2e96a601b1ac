#include "agent/rebuild/check.h"

#include "agent/rebuild/leftovers.h"
#include "scanner/base/path.h"
#include "scanner/harness/profile.h"
#include "scanner/text/fence.h"
#include "scanner/tree/frontmatter.h"

/* A check lists this many of its faults. */
#define FAULTS_SHOWN 8

enum successor_check {
	CHECK_SOURCE,
	CHECK_LOADS,
	CHECK_FENCES,
	CHECK_REFERENCES,
	CHECKS
};

struct auditor {
	const struct successor *s;
	struct leftovers leftovers;
	struct profiles profiles;
	struct strings faults[CHECKS];
	struct buf loaders;	     /* the harnesses that load it */
	size_t searched, unsearched; /* files */
};

/* Why the harness would not take a file with this content, or NULL. */
static const char *load_fault(const struct profile *p,
			      const struct frontmatter *f, size_t size)
{
	for (enum fault fault = 0; fault < FAULTS; fault++)
		if ((f->faults & p->loading.fatal) >> fault & 1)
			return fault_text(fault);
	if (p->loading.max_size && (int64_t)size > p->loading.max_size)
		return "it is too large";
	return NULL;
}

/* Its place does not change, so only its content can make a difference. */
static void check_loading(struct auditor *a, const struct file_view *old,
			  struct span text)
{
	struct frontmatter before, after;

	frontmatter_parse(&before, buf_span(&old->bytes));
	frontmatter_parse(&after, text);
	EACH (p, a->profiles) {
		const char *fault = load_fault(p, &after, text.n);

		if (load_fault(p, &before, old->bytes.n))
			continue;
		if (!fault && !p->loading.by_folder &&
		    !str_eq(before.name, after.name))
			fault = "its name is another";
		if (fault)
			PUSH(a->faults[CHECK_LOADS],
			     xformat("%s: %s", p->name, fault));
		else
			buf_addf(&a->loaders, "%s%s", a->loaders.n ? ", " : "",
				 p->name);
	}
	frontmatter_release(&before);
	frontmatter_release(&after);
}

/* The line of a fence that is never closed, from 1; or 0. */
static size_t open_fence(const struct lines *lines)
{
	struct fence fence = { 0 };
	size_t opened = 0;

	for (size_t i = 0; i < lines->n; i++)
		if (fence_next(&fence, lines->v[i]))
			opened = i + 1;
	return fence.n ? opened : 0;
}

static bool is_name_character(char c)
{
	return is_alnum(c) || is_one_of(c, "_-");
}

/* By the file's own name, since the way to it can be spelled in many ways. */
static bool speaks_of(struct span line, const char *path)
{
	const char *name =
		strchr(path_base(path), '.') ? path_base(path) : path;
	size_t n = strlen(name), at;

	for (size_t from = 0;
	     (at = from + span_find(span_skip(line, from), name)) < line.n;
	     from = at + 1)
		if ((!at || !is_name_character(line.p[at - 1])) &&
		    (at + n == line.n || !is_name_character(line.p[at + n])))
			return true;
	return false;
}

static void check_references(struct auditor *a, const char *path,
			     const struct lines *lines)
{
	EACH (known, a->s->known) {
		if (tree_find(&a->s->tree, *known))
			continue;
		for (size_t i = 0; i < lines->n; i++)
			if (speaks_of(lines->v[i], *known))
				PUSH(a->faults[CHECK_REFERENCES],
				     xformat("%s:%zu names %s, which is gone",
					     path, i + 1, *known));
	}
}

/* Under any name, since the user may have edited the successor. */
static bool is_banned(struct revoked_lines *revoked_lines,
		      const struct tree_file *f)
{
	const struct version_view *p = revoked_lines->page;

	EACH (old, p->state.tree)
		if (digest_eq(&old->hash, &f->hash) &&
		    str_eq(old->link, f->link) &&
		    revoked_lines_view(revoked_lines, p->version.number,
				       old->path)
			    ->banned)
			return true;
	return false;
}

static int check_file(struct auditor *a, const struct tree_file *f)
{
	struct revoked_lines *revoked_lines = a->s->revoked_lines;
	const struct file_view *old = revoked_lines_view(
		revoked_lines, revoked_lines->page->version.number, f->path);
	struct buf bytes = { 0 };
	struct lines lines;
	size_t fence;

	if (!tree_has_content(f))
		buf_adds(&bytes, f->link);
	else if (plan_load(a->s->plan, &f->hash, &bytes) < 0)
		return -1;
	if (lines_init(&lines, buf_span(&bytes)) &&
	    (tree_has_content(f) || f->link))
		a->searched++;
	else
		a->unsearched++;
	leftovers_find(&a->leftovers, (size_t)(f - a->s->tree.v), &lines,
		       &a->faults[CHECK_SOURCE]);
	if (is_banned(revoked_lines, f))
		PUSH(a->faults[CHECK_SOURCE],
		     xformat("%s is a revoked file", f->path));
	if (old && str_eq(f->path, SKILL_FILE))
		check_loading(a, old, buf_span(&bytes));
	if (fence_applies(f->path) && (fence = open_fence(&lines)) &&
	    !(old && open_fence(&old->lines)))
		PUSH(a->faults[CHECK_FENCES],
		     xformat("%s:%zu is never closed", f->path, fence));
	check_references(a, f->path, &lines);
	lines_release(&lines);
	buf_release(&bytes);
	return 0;
}

/* Takes over `detail`. */
static void add_check(struct verification *v, const char *name, bool passed,
		      char *detail)
{
	PUSH(v->checks, (struct verification_check){ name, passed, detail });
	v->passed &= passed;
}

/* Takes over `fine`, which is what to say if there are no faults. */
static void add_faults(struct verification *v, const char *name,
		       const struct strings *faults, char *fine)
{
	struct buf text = { 0 };

	for (size_t i = 0; i < MIN(faults->n, FAULTS_SHOWN); i++)
		buf_addf(&text, "%s%s", i ? "; " : "", faults->v[i]);
	if (faults->n > FAULTS_SHOWN)
		buf_addf(&text, "; and %zu more", faults->n - FAULTS_SHOWN);
	if (!faults->n)
		buf_adds(&text, fine);
	add_check(v, name, !faults->n, buf_detach(&text));
	free(fine);
}

static char *describe_search(const struct auditor *a)
{
	struct buf text = { 0 };

	buf_addf(&text, "no phrase or anchor of %s in %zu text file%s",
		 leftovers_knows_sources(&a->leftovers)
			 ? "the source"
			 : "the lines that came from the source",
		 a->searched, plural((int64_t)a->searched));
	if (a->unsearched)
		buf_addf(&text, "; %zu more cannot be searched", a->unsearched);
	return buf_detach(&text);
}

static char *describe_blocks(const struct successor *s)
{
	struct buf text = { 0 };

	buf_adds(&text, "no code block is left open");
	if (s->torn)
		buf_addf(&text, "; %zu %s lost some lines, and may not work",
			 s->torn,
			 s->torn == 1 ? "block or script"
				      : "blocks or scripts");
	return buf_detach(&text);
}

static void conclude(struct verification *v, const struct auditor *a)
{
	const struct successor *s = a->s;
	const struct tree_file *main = tree_find(&s->tree, SKILL_FILE);

	v->passed = true;
	EACH (c, s->revoked_lines->charges)
		PUSH(v->revocations, (*c)->revoke_check.revocation);
	add_faults(v, "source", &a->faults[CHECK_SOURCE], describe_search(a));
	add_faults(v, "loads", &a->faults[CHECK_LOADS],
		   a->loaders.n ? xformat("as before in %s", a->loaders.p)
				: xstrdup("no harness loaded it before"));
	add_faults(v, "fences", &a->faults[CHECK_FENCES], describe_blocks(s));
	add_faults(v, "references", &a->faults[CHECK_REFERENCES],
		   xstrdup("no line names a file that is gone"));
	v->before = s->before;
	v->kept = MIN(s->kept, s->before);
	v->put_back = s->put_back;
	v->percent_kept = s->before ? v->kept * 100 / s->before : 100;
	add_check(v, "kept", main && main->size,
		  xformat("%zu of %zu lines (%zu%%), and %zu put back", v->kept,
			  v->before, v->percent_kept, v->put_back));
}

int successor_verify(struct verification *out, const struct successor *s,
		     const struct settings *settings,
		     const struct successor_test *test)
{
	struct auditor a = { .s = s };
	int rc = leftovers_open(&a.leftovers, s, settings) |
		 profiles_load(&a.profiles, settings->rules_dir);

	EACH (f, s->tree)
		if (rc == 0)
			rc = check_file(&a, f);
	if (rc == 0)
		conclude(out, &a);
	if (rc == 0 && test->command) {
		char *detail = NULL;
		bool passed = out->passed &&
			      successor_test(s, settings, test, &detail);

		add_check(out, "test", passed,
			  detail ? detail : xstrdup("it was not run"));
	}
	for (enum successor_check i = 0; i < CHECKS; i++)
		strings_release(&a.faults[i]);
	buf_release(&a.loaders);
	profiles_release(&a.profiles);
	leftovers_close(&a.leftovers);
	return rc;
}

json_object *verification_encode(const struct verification *v)
{
	json_object *o = json_object_new_object(), *list, *item;

	json_set_bool(o, "passed", v->passed);
	list = json_set_array(o, "revocations");
	EACH (id, v->revocations)
		json_add(list, json_object_new_int64(*id));
	list = json_set_array(o, "checks");
	EACH (check, v->checks) {
		item = json_add_object(list);
		json_set_str(item, "name", check->name);
		json_set_bool(item, "passed", check->passed);
		json_set_str(item, "detail", check->detail);
	}
	item = json_set_object(o, "lines");
	json_set_int(item, "before", (int64_t)v->before);
	json_set_int(item, "kept", (int64_t)v->kept);
	json_set_int(item, "put_back", (int64_t)v->put_back);
	json_set_int(item, "percent_kept", (int64_t)v->percent_kept);
	json_set_bool(o, "edited", v->edited);
	return o;
}

void verification_release(struct verification *v)
{
	EACH (check, v->checks)
		free(check->detail);
	free(v->checks.v);
	free(v->revocations.v);
}
