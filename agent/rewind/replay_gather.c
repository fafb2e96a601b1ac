/* Puts together again what the writer of a version had before it. */
#include "agent/rewind/replay.h"

#include "agent/rewind/sandbox.h"
#include "agent/store/blob.h"
#include "agent/store/key.h"
#include "agent/store/select.h"
#include "agent/transcript/reread.h"
#include "scanner/attribute/address.h"
#include "scanner/base/path.h"
#include "scanner/text/diff.h"
#include "scanner/text/url.h"

/* Of the other inputs the latest are kept, and of the skill the first files. */
#define OTHERS_MAX 200
#define OTHERS_BYTES (4 * MIB)
#define BASE_FILES_MAX (SANDBOX_FILES_MAX / 2)
#define BASE_BYTES (32 * MIB)

struct gatherer {
	struct replay *r;
	struct store *store;
	struct profiles profiles;
	struct digest key;
	struct trial *t;

	/* For the transcript in hand: */
	const char *path, *session;
	int64_t last; /* the position of the last source on record */
	bool foreign; /* it is not the writer's: only the source counts */
	size_t inputs, task; /* how much there was when it wrote the skill */
	bool wrote;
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

static bool has_candidate(const struct trial *t)
{
	EACH (input, t->inputs)
		if (input->candidate)
			return true;
	return false;
}

/* The number of the recorded skill that a path is in, or 0. */
static int64_t skill_at(const struct gatherer *g, const char *path)
{
	char *real = path[0] == '/' ? path_real_dir(path) : NULL;
	struct version v = { 0 };
	int64_t skill = real && select_holder(g->store, real, &v) ? v.skill : 0;

	version_release(&v);
	free(real);
	return skill;
}

static bool is_source(const struct gatherer *g, const struct input *in)
{
	char *locator, *address, *hidden;
	bool same;

	if (g->t->source.skill)
		return skill_at(g, in->locator) == g->t->source.skill;
	locator = url_is(in->locator) ? url_redact(in->locator)
				      : xstrdup(in->locator);
	address = address_of(in->kind, locator);
	hidden = address_hide(&g->key, address);
	same = str_eq(address, g->t->address) || str_eq(hidden, g->t->address);
	free(locator);
	free(address);
	free(hidden);
	return same;
}

/* The position also finds a page that was saved to a file and read there. */
static void take_text(struct gatherer *g, const struct passage *p)
{
	struct trial *t = g->t;
	bool candidate = str_eq(g->path, t->source.transcript) &&
			 p->position == t->source.offset;
	bool own = true;

	if (p->from->kind == SOURCE_USER) {
		if (!g->foreign) {
			buf_add(&t->task, p->text);
			buf_adds(&t->task, "\n\n");
		}
		return;
	}
	for (size_t i = 0; i < p->count; i++) {
		candidate = candidate || is_source(g, &p->from[i]);
		own = own &&
		      skill_at(g, p->from[i].locator) == t->page->version.skill;
	}
	if (candidate || (!own && !g->foreign))
		add_input(t, p->from->kind, p->from->locator, p->text,
			  candidate);
}

static bool take_passage(void *context, const struct passage *p)
{
	struct gatherer *g = context;
	const struct version *v = &g->t->page->version;

	if (p->position > g->last && (g->foreign || p->time > v->written))
		return false;
	if (p->session && !str_eq(p->session, g->session))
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

/* Reads the one that holds `source`, up to the write. False if it cannot. */
static bool read_transcript(struct gatherer *g, const struct cited *source,
			    int64_t last, bool foreign)
{
	const struct profile *profile =
		profile_named(&g->profiles, source->reader.harness);
	bool read;

	g->path = source->transcript;
	g->session = source->reader.session;
	g->last = last;
	g->foreign = foreign;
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

static bool add_snapshot(struct gatherer *g, const struct cited *c,
			 bool candidate)
{
	const struct tree *tree =
		c->skill ? &lineage_page(&g->r->lineage, c->skill, c->version)
				    ->state.tree
			 : NULL;
	struct buf text = { 0 };
	bool found = tree && c->file < tree->n &&
		     tree_has_content(&tree->v[c->file]) &&
		     !blob_read(g->store, &tree->v[c->file].hash, &text);

	if (found)
		add_input(g->t, c->kind, c->locator, buf_span(&text),
			  candidate);
	buf_release(&text);
	return found;
}

static bool is_on_trial(const struct trial *t, const struct cited *c)
{
	char *address = cited_address(c);
	bool same = str_eq(address, t->address);

	free(address);
	return same;
}

/* For a source that no transcript has given. */
static void add_lost(struct gatherer *g, const struct cited *c)
{
	struct trial *t = g->t;

	if (c->kind != SOURCE_USER && !is_on_trial(t, c) &&
	    (!c->skill || (c->skill != t->source.skill &&
			   c->skill != t->page->version.skill)) &&
	    !add_snapshot(g, c, false))
		PUSH(t->missing,
		     xformat("%s %s", source_kind_name(c->kind), c->locator));
}

static void gather_session(struct gatherer *g)
{
	const struct attribution *a = &g->t->page->attribution;
	struct strings tried = { 0 }, read = { 0 };

	EACH (c, a->sources) {
		int64_t last = 0;

		if (!read_by_writer(a, c))
			continue;
		g->t->was_read |= is_on_trial(g->t, c);
		if (c->transcript && !strings_has(&tried, c->transcript)) {
			EACH (other, a->sources)
				if (read_by_writer(a, other) &&
				    str_eq(other->transcript, c->transcript))
					last = MAX(last, other->offset);
			strings_add(&tried, c->transcript);
			if (read_transcript(g, c, last, false))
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

/* Gives each cited file of a skill, unless the writer's transcript has it. */
static void add_snapshots(struct gatherer *g)
{
	bool have = g->t->was_read && has_candidate(g->t);

	EACH (c, g->t->page->attribution.sources)
		if (!have && is_on_trial(g->t, c))
			add_snapshot(g, c, true);
}

static void gather_source(struct gatherer *g)
{
	const struct buf *given = &g->r->given.source;
	const struct cited *c = &g->t->source;
	struct trial *t = g->t;

	for (size_t i = t->inputs.n; given->n && i-- > 0;)
		if (t->inputs.v[i].candidate)
			drop_input(t, i);
	if (given->n)
		add_input(t, c->kind, c->locator, buf_span(given), true);
	else
		add_snapshots(g);
	if (!has_candidate(t) && c->transcript)
		read_transcript(g, c, c->offset, true);
	if (!has_candidate(t))
		trial_end(t, EVIDENCE_UNRESOLVED,
			  "no transcript or snapshot has the source's text; "
			  "give it with --text");
}

static void gather_task(struct gatherer *g)
{
	struct trial *t = g->t;

	if (g->r->given.task.n) {
		buf_resize(&t->task, 0);
		buf_add(&t->task, buf_span(&g->r->given.task));
	}
	if (!t->task.n)
		trial_end(
			t, EVIDENCE_UNRESOLVED,
			t->page->attribution.writer.session
				? "no transcript has the writer's task; give "
				  "it with --task"
				: "the writer is unknown, and so is its task; "
				  "give one with --task");
}

static void limit_inputs(struct trial *t)
{
	size_t count = 0, bytes = 0, dropped = 0;

	for (size_t i = t->inputs.n; i-- > 0;) {
		const struct trial_input *input = &t->inputs.v[i];

		bytes += input->candidate ? 0 : input->text.n;
		count++;
		if (input->candidate
			    ? count - dropped > OTHERS_MAX * 3 / 2
			    : count > OTHERS_MAX || bytes > OTHERS_BYTES) {
			drop_input(t, i);
			dropped++;
		}
	}
	if (dropped)
		PUSH(t->missing, xformat("the %zu earliest inputs", dropped));
}

static void gather_base(struct gatherer *g)
{
	const struct version *v = &g->t->page->version;
	size_t bytes = 0, left_out = 0;

	if (v->number == 1)
		return;
	EACH (f, lineage_page(&g->r->lineage, v->skill, v->number - 1)
			 ->state.tree) {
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
	const struct tree *tree = &g->t->page->state.tree;
	struct buf content = { 0 };
	struct lines lines = { 0 };
	int rc = 0;

	EACH (it, g->t->lines) {
		if (it->file < tree->n &&
		    (it == g->t->lines.v || it->file != it[-1].file)) {
			lines_release(&lines);
			rc |= blob_get(g->store, &tree->v[it->file].hash,
				       &content);
			lines_init(&lines, buf_span(&content));
		}
		it->text = span_dup(it->line < lines.n
					    ? line_text(lines.v[it->line])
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

	key_read(g.store, &g.key);
	for (size_t i = 0; i < r->trials.n && rc == 0; i++) {
		g.t = &r->trials.v[i];
		if (!r->settings->runner.command)
			trial_end(g.t, EVIDENCE_UNRESOLVED,
				  "no runner is set; see 'replay' in "
				  "skilltrail-config(5)");
		rc = gather_lines(&g);
		gather_session(&g);
		EACH (text, r->given.others)
			add_input(g.t, SOURCE_FILE, "given", buf_span(text),
				  false);
		gather_task(&g);
		gather_source(&g);
		limit_inputs(g.t);
		gather_base(&g);
	}
	profiles_release(&g.profiles);
	return r->lineage.damaged ? -1 : rc;
}
