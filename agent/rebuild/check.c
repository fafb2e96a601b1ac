#include "agent/rebuild/check.h"

#include "agent/change/folder.h"
#include "agent/change/sandbox.h"
#include "agent/lineage/source_text.h"
#include "agent/store/fingerprint_key.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/reach/load_status.h"
#include "scanner/source/address.h"
#include "scanner/text/fence.h"
#include "scanner/text/url.h"
#include "scanner/tree/frontmatter.h"

/* A check lists this many of its faults. */
#define FAULTS_SHOWN 8

/* Lines are searched this many at a time, to bound the memory. */
#define BATCH 2048

/* What one line has of a revoked source. */
enum leftover {
	LEFTOVER_NONE,
	LEFTOVER_ANCHOR,
	LEFTOVER_PHRASE,
	LEFTOVER_DECISIVE, /* its address, or an anchor that descendants have */
};

enum successor_check {
	CHECK_SOURCE,
	CHECK_LOADS,
	CHECK_FENCES,
	CHECK_REFERENCES,
	CHECKS
};

struct successor_checker {
	const struct successor *s;
	struct text_context text;
	struct digest key; /* the store's, if `keyed` */
	bool keyed;
	struct profiles profiles;
	struct strings faults[CHECKS];
	struct buf loaders;	     /* the harnesses that load the skill */
	size_t searched, unsearched; /* files */
};

static void mark_anchors(const struct query *q, const struct match_source *s,
			 enum leftover leftover, uint8_t *out)
{
	struct matches matches = { 0 };

	match_lines(&matches, MATCH_LEFTOVER, q, s, 1, NULL, NULL);
	EACH (m, matches)
		out[m->line] = MAX(out[m->line], leftover);
	free(matches.v);
}

static void find_anchors(const struct query *q, const struct revoked_text *t,
			 const struct buf *fingerprint, uint8_t *out)
{
	struct match_source source = match_source_of(q, buf_span(fingerprint));
	uint8_t *descended = query_probe(q, buf_span(&t->lines_fingerprint));

	mark_anchors(q, &source, LEFTOVER_ANCHOR, out);
	for (size_t i = 0; i < q->words.n; i++)
		source.hits[i] &= descended[i];
	mark_anchors(q, &source, LEFTOVER_DECISIVE, out);
	free(source.hits);
	free(descended);
}

/* The search of one line for a URL of the source. */
struct url_search {
	const struct source_spec *source;
	const struct digest *key; /* or NULL */
	bool found;
};

static void check_url(void *context, const char *kind, struct span token)
{
	struct url_search *search = context;
	char *url = span_dup(token);
	char *locator = address_tag_url(search->key, url, true);
	char *address = url_is(url) ? address_of(SOURCE_WEB, locator) : NULL;

	(void)kind;
	search->found |= address && source_spec_has(search->source, address);
	free(address);
	free(locator);
	free(url);
}

/* Sets an enum leftover in `out` for each of `n` lines. */
static void find_leftovers(const struct successor_checker *sc,
			   const struct revoke_check *c,
			   const struct span *lines, size_t n, uint8_t *out)
{
	const struct revoked_text *t = &c->text;
	uint8_t *copies = revoked_text_match(t, &c->hasher, lines, n);
	struct query q;

	query_init(&q, &sc->text.hasher, &sc->text.anchors);
	for (size_t i = 0; i < n; i++) {
		struct url_search url = { &c->source,
					  sc->keyed ? &sc->key : NULL, false };

		query_add(&q, line_text(lines[i]), i > 0);
		anchors_find(&sc->text.anchors, lines[i], check_url, &url);
		if (url.found)
			out[i] = LEFTOVER_DECISIVE;
		else if (copies[i] == COPY_SENTENCE)
			out[i] = LEFTOVER_PHRASE;
	}
	query_finish(&q);
	EACH (fingerprint, t->fingerprints)
		find_anchors(&q, t, fingerprint, out);
	if (!t->fingerprints.n)
		find_anchors(&q, t, &t->lines_fingerprint, out);
	query_release(&q);
	free(copies);
}

/*
 * A web page shares words with every text on its subject. They are no leftover
 * if the line has them from another source, or had them first.
 */
static bool is_excused(struct revoked_lines *rl, struct revoke_check *c,
		       struct line_run run, enum leftover leftover)
{
	int64_t skill = rl->view->version.skill;
	struct origins origins = { 0 };
	bool excused = false;

	if (run.change != LINE_KEPT)
		return false;
	lineage_origins(&rl->lineage, skill, run.from, &origins);
	EACH (o, origins)
		excused |= o->evidence == EVIDENCE_RECORDED;
	free(origins.v);
	return excused || revoke_check_clears(c, skill, run.from) ||
	       (leftover < LEFTOVER_DECISIVE &&
		revoke_check_predates(c, skill, run.from));
}

/* `leftovers` has the line's entry for each revocation, BATCH apart. */
static const char *line_fault(const struct successor *s, struct span line,
			      struct line_run run, const uint8_t *leftovers)
{
	if (run.change == LINE_NEW && span_has(span_trim(line), " ") &&
	    table_get(&s->removed, span_trim(line)))
		return "is a line that was taken out";
	for (size_t i = 0; i < s->revoked->revocations.n; i++) {
		struct revoke_check *c = &s->revoked->revocations.v[i]->check;
		enum leftover leftover = leftovers[i * BATCH];

		if (leftover && !is_excused(s->revoked, c, run, leftover))
			return leftover == LEFTOVER_PHRASE
				       ? "has a phrase of the source"
				       : "has an anchor of the source";
	}
	return NULL;
}

static void check_leftovers(struct successor_checker *sc,
			    const struct tree_file *f,
			    const struct lines *lines)
{
	const struct successor *s = sc->s;
	const struct revoked_lines *rl = s->revoked;
	size_t file = (size_t)(f - s->tree.v);

	for (size_t first = 0; first < lines->n; first += BATCH) {
		size_t n = MIN(lines->n - first, BATCH);
		uint8_t *leftovers = xcalloc(rl->revocations.n, BATCH);

		for (size_t i = 0; i < rl->revocations.n; i++)
			find_leftovers(sc, &rl->revocations.v[i]->check,
				       lines->v + first, n,
				       leftovers + i * BATCH);
		for (size_t i = first; i < first + n; i++) {
			struct line_run run = linemap_line(&s->map, file, i);
			const char *fault = line_fault(s, lines->v[i], run,
						       leftovers + i - first);

			if (fault)
				PUSH(sc->faults[CHECK_SOURCE],
				     xformat("%s:%zu %s", f->path, i + 1,
					     fault));
		}
		free(leftovers);
	}
}

/* Why the harness would not load a SKILL.md with this front matter, or NULL. */
static char *load_problem(const struct profile *p, const struct frontmatter *f,
			  size_t size)
{
	return load_content_problem(p, f, f->faults & p->loading.fatal,
				    (int64_t)size);
}

/* The skill's path does not change, so only its content can stop it loading. */
static void check_loading(struct successor_checker *sc, const struct profile *p,
			  struct span old, struct span text)
{
	struct frontmatter before, after;
	char *had, *fault;

	frontmatter_parse_as(&before, old, &p->loading.dialect);
	frontmatter_parse_as(&after, text, &p->loading.dialect);
	had = load_problem(p, &before, old.n);
	fault = load_problem(p, &after, text.n);
	if (!fault && !p->loading.by_folder && !str_eq(before.name, after.name))
		fault = xstrdup("its name is another");
	if (!had && fault)
		PUSH(sc->faults[CHECK_LOADS],
		     xformat("%s: %s", p->name, fault));
	else if (!had)
		buf_addf(&sc->loaders, "%s%s", sc->loaders.n ? ", " : "",
			 p->name);
	free(had);
	free(fault);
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

/* Looks for the file's own name, since a path can be spelled in many ways. */
static bool names_file(struct span line, const char *path)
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

static void check_references(struct successor_checker *sc, const char *path,
			     const struct lines *lines)
{
	EACH (known, sc->s->known) {
		if (tree_find(&sc->s->tree, *known))
			continue;
		for (size_t i = 0; i < lines->n; i++)
			if (names_file(lines->v[i], *known))
				PUSH(sc->faults[CHECK_REFERENCES],
				     xformat("%s:%zu names %s, which is gone",
					     path, i + 1, *known));
	}
}

/* Compares content and not names, since the user may have renamed the file. */
static bool is_revoked_file(struct revoked_lines *rl, const struct tree_file *f)
{
	int64_t version = rl->view->version.number;

	EACH (old, rl->view->files.tree)
		if (digest_eq(&old->hash, &f->hash) &&
		    str_eq(old->link, f->link) &&
		    revoked_lines_view(rl, rl->view->version.skill, version,
				       old->path)
			    ->revoked_whole)
			return true;
	return false;
}

/* Searches the successor itself, since an edit or a cut may form the text. */
static void check_containing(struct successor_checker *sc, const char *path,
			     struct span bytes)
{
	EACH (active, sc->s->revoked->revocations) {
		const struct revoke_check *c = &(*active)->check;

		if (containing_in(&c->source.containing, bytes))
			PUSH(sc->faults[CHECK_SOURCE],
			     xformat("%s is still refused by revocation %lld",
				     path, (long long)c->revocation));
	}
}

static int check_file(struct successor_checker *sc, const struct tree_file *f)
{
	struct revoked_lines *rl = sc->s->revoked;
	const struct file_view *old = revoked_lines_view(
		rl, rl->view->version.skill, rl->view->version.number, f->path);
	struct buf bytes = { 0 };
	struct lines lines;
	size_t fence;

	if (!tree_has_content(f))
		buf_adds(&bytes, f->link);
	else if (plan_load(sc->s->plan, &f->hash, &bytes) < 0)
		return -1;
	if (lines_init(&lines, buf_span(&bytes)) &&
	    (tree_has_content(f) || f->link))
		sc->searched++;
	else
		sc->unsearched++;
	check_leftovers(sc, f, &lines);
	check_containing(sc, f->path, buf_span(&bytes));
	if (is_revoked_file(rl, f))
		PUSH(sc->faults[CHECK_SOURCE],
		     xformat("%s is a revoked file", f->path));
	EACH (p, sc->profiles)
		if (p->loading.known && old && str_eq(f->path, SKILL_FILE))
			check_loading(sc, p, buf_span(&old->bytes),
				      buf_span(&bytes));
	if (fence_applies(f->path) && (fence = open_fence(&lines)) &&
	    !(old && open_fence(&old->lines)))
		PUSH(sc->faults[CHECK_FENCES],
		     xformat("%s:%zu is never closed", f->path, fence));
	check_references(sc, f->path, &lines);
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

/* `fine` is the detail to give if there are no faults. */
static void PRINTF(4, 5)
	add_faults(struct verification *v, const char *name,
		   const struct strings *faults, const char *fine, ...)
{
	struct buf text = { 0 };
	va_list ap;

	for (size_t i = 0; i < MIN(faults->n, FAULTS_SHOWN); i++)
		buf_addf(&text, "%s%s", i ? "; " : "", faults->v[i]);
	if (faults->n > FAULTS_SHOWN)
		buf_addf(&text, "; and %zu more", faults->n - FAULTS_SHOWN);
	va_start(ap, fine);
	if (!faults->n)
		buf_vaddf(&text, fine, ap);
	va_end(ap);
	add_check(v, name, !faults->n, buf_detach(&text));
}

static void add_results(struct verification *v,
			const struct successor_checker *sc)
{
	const struct successor *s = sc->s;
	const struct tree_file *main = tree_find(&s->tree, SKILL_FILE);
	const char *source = "the source";
	struct buf unsearched = { 0 }, broken = { 0 };

	v->passed = true;
	EACH (active, s->revoked->revocations) {
		PUSH(v->revocations, (*active)->check.revocation);
		if (!revoke_check_knows_source(&(*active)->check))
			source = "the lines that came from the source";
	}
	if (sc->unsearched)
		buf_addf(&unsearched, "; %zu more cannot be searched",
			 sc->unsearched);
	if (s->broken)
		buf_addf(&broken, "; %zu %s lost some lines, and may not work",
			 s->broken,
			 s->broken == 1 ? "block or script"
					: "blocks or scripts");
	add_faults(v, "source", &sc->faults[CHECK_SOURCE],
		   "no phrase or anchor of %s in %zu text file%s%s", source,
		   sc->searched, plural((int64_t)sc->searched),
		   buf_str(&unsearched));
	add_faults(v, "loads", &sc->faults[CHECK_LOADS], "%s%s",
		   sc->loaders.n ? "as before in "
				 : "no harness loaded it before",
		   buf_str(&sc->loaders));
	add_faults(v, "fences", &sc->faults[CHECK_FENCES],
		   "no code block is left open%s", buf_str(&broken));
	add_faults(v, "references", &sc->faults[CHECK_REFERENCES],
		   "no line names a file that is gone");
	v->before = s->before;
	v->kept = MIN(s->kept, s->before);
	v->put_back = s->put_back;
	v->percent_kept = s->before ? v->kept * 100 / s->before : 100;
	add_check(v, "kept", main && main->size,
		  xformat("%zu of %zu lines (%zu%%), and %zu put back", v->kept,
			  v->before, v->percent_kept, v->put_back));
	buf_release(&unsearched);
	buf_release(&broken);
}

/*
 * The test gets a replay's limits and mounts, but not its network or its
 * variables, which are for the model.
 */
static void run_test(struct verification *v, const struct runner *replay,
		     const char *dir, const char *test)
{
	struct runner runner = { .timeout = replay->timeout,
				 .memory = replay->memory };
	struct sandbox box;
	bool passed;

	runner.command = xformat(
		"cp -pPR \"$SUCCESSOR\" skill && cd skill || exit\n%s", test);
	EACH (path, replay->mounts)
		strings_add(&runner.mounts, *path);
	strings_add(&runner.mounts, dir);
	sandbox_init(&box, &runner, NULL);
	PUSH(box.variables, xformat("SUCCESSOR=%s", dir));
	passed = sandbox_run(&box) == 0;
	add_check(v, "test", passed,
		  box.status < 0 ? xstrdup(box.failure)
				 : xformat("it exited with %d", box.status));
	if (!passed && box.log.n)
		log_note("%s said: %s",
			 box.result.n ? "the test" : "bubblewrap",
			 buf_str(&box.log));
	if (box.fix)
		log_note("the test runs only in a sandbox; to get one: %s",
			 box.fix);
	sandbox_release(&box);
	strings_release(&runner.mounts);
	free(runner.command);
}

int successor_verify(struct verification *out, const struct successor *s,
		     const struct settings *settings, const char *test)
{
	struct successor_checker sc = { .s = s };
	int rc;

	sc.keyed = fingerprint_key_read(s->plan->store, &sc.key);
	rc = text_context_open(&sc.text, s->plan->store, settings);
	rc |= profiles_load(&sc.profiles, settings->rules_dir);
	EACH (f, s->tree)
		if (rc == 0)
			rc = check_file(&sc, f);
	if (rc == 0)
		add_results(out, &sc);
	if (rc == 0 && test) {
		/* A fixed name lets the next run clean up after a crash. */
		char *dir = path_join(settings->state_dir, "trial");

		folder_remove(dir);
		if (out->passed && successor_write(s, dir) == 0)
			run_test(out, &settings->runner, dir, test);
		else
			add_check(out, "test", false,
				  xstrdup("it was not run"));
		folder_remove(dir);
		free(dir);
	}
	for (enum successor_check i = 0; i < CHECKS; i++)
		strings_release(&sc.faults[i]);
	buf_release(&sc.loaders);
	profiles_release(&sc.profiles);
	text_context_close(&sc.text);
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
