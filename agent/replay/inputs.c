#include "agent/replay/inputs.h"

#include "agent/change/sandbox.h"
#include "agent/lineage/source_text.h"
#include "agent/store/blob.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/select.h"
#include "agent/transcript/reread.h"
#include "scanner/base/path.h"
#include "scanner/source/address.h"
#include "scanner/text/diff.h"
#include "scanner/text/url.h"

/* Past these limits, the earliest inputs and the skill's last files go. */
#define OTHERS_MAX 200
#define OTHERS_BYTES (4 * MIB)
#define BASE_FILES_MAX (SANDBOX_FILES_MAX - 2 * OTHERS_MAX)
#define BASE_BYTES (32 * MIB)

struct gatherer {
	struct replay *r;
	struct store *store;
	struct profiles profiles;
	struct digest key;
	struct trial *t;

	/* For the transcript being read: */
	const char *path, *session;
	int64_t last;	     /* the position of the last cited source */
	bool wrote;	     /* a call after `last` wrote to the skill */
	size_t inputs, task; /* the lengths of both at that call */
};

static void add_input(struct trial *t, enum source_kind kind,
		      const char *locator, struct span text, bool candidate)
{
	struct trial_input input = { kind, xstrdup(locator),
				     .candidate = candidate };

	buf_add(&input.text, text);
	PUSH(t->inputs, input);
}

static void drop_input(struct trial *t, size_t i)
{
	free(t->inputs.v[i].locator);
	buf_release(&t->inputs.v[i].text);
	memmove(&t->inputs.v[i], &t->inputs.v[i + 1],
		(t->inputs.n - i - 1) * sizeof(*t->inputs.v));
	t->inputs.n--;
}

/* The number of the recorded skill that a path is in, or 0. */
static int64_t skill_at(const struct gatherer *g, const char *path)
{
	char *real = path[0] == '/' ? path_real_dir(path) : NULL;
	struct version v = { 0 };
	int64_t skill =
		real && select_enclosing(g->store, real, &v) ? v.skill : 0;

	version_release(&v);
	free(real);
	return skill;
}

static bool is_source(const struct gatherer *g, const struct input *in)
{
	const struct source_spec *source = g->t->uncited ? &g->r->source : NULL;
	int64_t skill = source ? source->skill : g->t->source.skill;
	char *locator, *address, *hidden;
	bool same;

	if (skill)
		return skill_at(g, in->locator) == skill;
	locator = url_is(in->locator)
			  ? address_tag_url(&g->key, in->locator, true)
			  : xstrdup(in->locator);
	address = address_of(in->kind, locator);
	hidden = address_hide(&g->key, address);
	if (source)
		same = source_spec_has(source, address) ||
		       source_spec_has(source, hidden);
	else
		same = address_covers(g->t->address, address) ||
		       address_covers(g->t->address, hidden);
	free(locator);
	free(address);
	free(hidden);
	return same;
}

/*
 * The position also identifies a page that was saved to a file and read there.
 * Other pages or files of the same answer are inputs like any other. The
 * skill's own files are no input.
 */
static void take_text(struct gatherer *g, const struct passage *p)
{
	struct trial *t = g->t;
	bool candidate =
		str_eq(g->path, t->source.transcript) &&
		p->position == t->source.offset &&
		!(p->through.locator && p->from->kind == t->source.kind);
	bool own = true;

	if (p->from->kind == SOURCE_USER) {
		buf_add(&t->task, p->text);
		buf_adds(&t->task, "\n\n");
		return;
	}
	candidate =
		candidate || (p->through.locator && is_source(g, &p->through));
	for (size_t i = 0; i < p->count; i++) {
		candidate = candidate || is_source(g, &p->from[i]);
		own = own &&
		      skill_at(g, p->from[i].locator) == t->view->version.skill;
	}
	if (candidate || !own)
		add_input(t, p->from->kind, p->from->locator, p->text,
			  candidate);
}

/* A record of another session is cited if the writer inherited its text. */
static bool is_inherited(const struct gatherer *g, const struct passage *p)
{
	EACH (c, g->t->view->attribution.sources)
		if (c->offset == p->position && c->time == p->time &&
		    str_eq(c->transcript, g->path) &&
		    str_eq(c->reader.session, g->session))
			return true;
	return false;
}

static bool take_passage(void *context, const struct passage *p)
{
	struct gatherer *g = context;
	const struct version *v = &g->t->view->version;

	if (p->position > g->last && p->time > v->written)
		return false;
	if (p->session && !str_eq(p->session, g->session) &&
	    !is_inherited(g, p))
		return true;
	if (!p->action) {
		take_text(g, p);
		return true;
	}
	EACH (target, p->action->targets)
		if (p->position > g->last && target->scope == SCOPE_PATH &&
		    skill_at(g, target->path) == v->skill) {
			g->inputs = g->t->inputs.n;
			g->task = g->t->task.n;
			g->wrote = true;
		}
	return true;
}

/* Reads the transcript that has `source`, up to the write. False on failure. */
static bool read_transcript(struct gatherer *g, const struct cited *source,
			    int64_t last)
{
	const struct profile *profile =
		profile_named(&g->profiles, source->reader.harness);
	bool read;

	g->path = source->transcript;
	g->session = source->reader.session;
	g->last = last;
	g->wrote = false;
	read = profile && reread(profile, g->path, take_passage, g) == 0;
	while (g->wrote && g->t->inputs.n > g->inputs)
		drop_input(g->t, g->t->inputs.n - 1);
	if (g->wrote)
		buf_resize(&g->t->task, g->task);
	return read;
}

static bool read_by_writer(const struct attribution *a, const struct cited *c)
{
	return a->writer.session &&
	       str_eq(c->reader.session, a->writer.session) &&
	       str_eq(c->reader.harness, a->writer.harness);
}

/* Returns NULL, or why the text cannot be read. */
static const char *add_source_text(struct gatherer *g, const struct cited *c,
				   bool candidate)
{
	struct buf text = { 0 };
	const char *problem =
		source_text_read(&g->r->lineage, &g->profiles, c, &text);

	if (!problem)
		add_input(g->t, c->kind, c->locator, buf_span(&text),
			  candidate);
	buf_release(&text);
	return problem;
}

static bool is_tested(const struct trial *t, const struct cited *c)
{
	char *address = cited_address(c);
	bool same = str_eq(address, t->address);

	free(address);
	return same;
}

/* Adds a source whose transcript could not be read, or lists it as missing. */
static void add_lost(struct gatherer *g, const struct cited *c)
{
	struct trial *t = g->t;

	if (c->kind == SOURCE_USER || is_tested(t, c) ||
	    (c->skill && (c->skill == t->source.skill ||
			  c->skill == t->view->version.skill)))
		return;
	if (add_source_text(g, c, false))
		PUSH(t->missing,
		     xformat("%s %s", source_kind_name(c->kind), c->locator));
}

static void gather_session(struct gatherer *g)
{
	const struct attribution *a = &g->t->view->attribution;
	struct strings tried = { 0 }, read = { 0 };

	EACH (c, a->sources) {
		int64_t last = 0;

		if (!read_by_writer(a, c))
			continue;
		g->t->was_read |= is_tested(g->t, c);
		if (c->transcript && !strings_has(&tried, c->transcript)) {
			EACH (other, a->sources)
				if (read_by_writer(a, other) &&
				    str_eq(other->transcript, c->transcript))
					last = MAX(last, other->offset);
			strings_add(&tried, c->transcript);
			if (read_transcript(g, c, last))
				strings_add(&read, c->transcript);
		}
		if (!c->transcript || !strings_has(&read, c->transcript))
			add_lost(g, c);
	}
	if (!a->writer.session)
		strings_add(&g->t->missing, "all that the unknown writer read");
	strings_release(&tried);
	strings_release(&read);
}

static bool has_candidate(const struct trial *t)
{
	EACH (input, t->inputs)
		if (input->candidate)
			return true;
	return false;
}

static void gather_source(struct gatherer *g)
{
	const struct buf *given = &g->r->given.source;
	const char *problem = "the record has only a match with its text";
	struct trial *t = g->t;
	char *cause;

	if (given->n) {
		for (size_t i = t->inputs.n; i--;)
			if (t->inputs.v[i].candidate)
				drop_input(t, i);
		add_input(t, t->source.kind, t->source.locator, buf_span(given),
			  true);
		return;
	}
	if (t->was_read && has_candidate(t))
		return;
	/* A skill may be cited once for each of its files. */
	EACH (c, t->view->attribution.sources)
		if (is_tested(t, c))
			problem = add_source_text(g, c, true);
	EACH (c, g->r->readings)
		if (t->uncited)
			problem = add_source_text(g, c, true);
	if (has_candidate(t))
		return;
	cause = xformat("the source is missing, since %s; give it with --text",
			problem);
	trial_end(t, EVIDENCE_UNRESOLVED, cause);
	free(cause);
}

static void limit_inputs(struct trial *t)
{
	size_t counts[2] = { 0 }, bytes = 0, dropped = 0;

	for (size_t i = t->inputs.n; i-- > 0;) {
		bool candidate = t->inputs.v[i].candidate;

		bytes += candidate ? 0 : t->inputs.v[i].text.n;
		if (++counts[candidate] > OTHERS_MAX ||
		    (!candidate && bytes > OTHERS_BYTES)) {
			drop_input(t, i);
			dropped++;
		}
	}
	if (dropped)
		PUSH(t->missing, xformat("the %zu earliest inputs", dropped));
}

static void gather_base(struct gatherer *g)
{
	const struct version *v = &g->t->view->version;
	size_t bytes = 0, left_out = 0;

	if (!v->previous)
		return;
	EACH (f,
	      lineage_view(&g->r->lineage, v->skill, v->previous)->files.tree) {
		struct trial_file kept = { .file = f };

		if (!tree_has_content(f) || g->t->base.n == BASE_FILES_MAX ||
		    bytes + (size_t)f->size > BASE_BYTES ||
		    blob_read(g->store, &f->hash, &kept.content)) {
			buf_release(&kept.content);
			left_out++;
			continue;
		}
		bytes += kept.content.n;
		PUSH(g->t->base, kept);
	}
	if (left_out)
		PUSH(g->t->missing,
		     xformat("%zu of the skill's earlier files", left_out));
}

static int gather_lines(struct gatherer *g)
{
	const struct tree *tree = &g->t->view->files.tree;
	struct buf content = { 0 };
	struct lines lines = { 0 };
	int rc = 0;

	EACH (line, g->t->lines) {
		if (line->file < tree->n &&
		    (line == g->t->lines.v || line->file != line[-1].file)) {
			lines_release(&lines);
			rc |= blob_get(g->store, &tree->v[line->file].hash,
				       &content);
			lines_init(&lines, buf_span(&content));
		}
		line->text = span_dup(line->line < lines.n
					      ? line_text(lines.v[line->line])
					      : span_of(""));
	}
	lines_release(&lines);
	buf_release(&content);
	return rc;
}

int replay_gather(struct replay *r)
{
	struct gatherer g = { .r = r, .store = r->lineage.store };
	int rc = profiles_load(&g.profiles, r->settings->rules_dir);

	fingerprint_key_read(g.store, &g.key);
	for (size_t i = 0; i < r->trials.n && rc == 0; i++) {
		struct trial *t = g.t = &r->trials.v[i];

		if (t->view->version.kind != KIND_SKILL)
			trial_end(t, EVIDENCE_UNRESOLVED,
				  "it is a single file, and only the writing "
				  "of a "
				  "skill can be replayed");
		if (!r->settings->runner.command)
			trial_end(t, EVIDENCE_UNRESOLVED,
				  "no runner is set; see 'replay' in "
				  "skilltrail-config(5)");
		rc = gather_lines(&g);
		gather_session(&g);
		EACH (text, r->given.others)
			add_input(t, SOURCE_FILE, "given", buf_span(text),
				  false);
		if (r->given.task.n) {
			buf_resize(&t->task, 0);
			buf_add(&t->task, buf_span(&r->given.task));
		}
		if (!t->task.n)
			trial_end(t, EVIDENCE_UNRESOLVED,
				  t->view->attribution.writer.session
					  ? "no transcript has the writer's "
					    "task; give it with --task"
					  : "the writer is unknown, and so is "
					    "its task; give one with --task");
		gather_source(&g);
		limit_inputs(t);
		gather_base(&g);
	}
	profiles_release(&g.profiles);
	return r->lineage.damaged ? -1 : rc;
}
