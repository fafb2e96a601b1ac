#include "agent/replay/replay.h"

#include "agent/change/quarantine.h"
#include "agent/revoke/affected.h"
#include "agent/store/replay.h"
#include "scanner/base/actor.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"

int replay_init(struct replay *r, struct store *s,
		const struct settings *settings, enum replay_scope scope)
{
	*r = (struct replay){ .settings = settings, .scope = scope };
	lineage_init(&r->lineage, s);
	return text_context_open(&r->text, s, settings);
}

void replay_release(struct replay *r)
{
	EACH (t, r->trials)
		trial_release(t);
	EACH (text, r->given.others)
		buf_release(text);
	free(r->trials.v);
	free(r->readings.v);
	free(r->given.others.v);
	buf_release(&r->given.task);
	buf_release(&r->given.source);
	text_context_close(&r->text);
	lineage_release(&r->lineage);
	source_spec_release(&r->source);
}

static bool is_wanted(const struct replay *r, enum evidence evidence)
{
	if (r->scope == REPLAY_OPEN)
		return evidence == EVIDENCE_INFERRED ||
		       evidence == EVIDENCE_UNRESOLVED;
	return r->scope == REPLAY_ALL || evidence != EVIDENCE_INFERRED;
}

static int by_position(const void *pa, const void *pb)
{
	const struct trial_line *a = pa, *b = pb;

	return a->file != b->file ? COMPARE(a->file, b->file)
				  : COMPARE(a->line, b->line);
}

static void add_line(struct trial *t, size_t file, size_t line)
{
	PUSH(t->lines, (struct trial_line){ .file = file, .line = line });
}

/*
 * Lists every line that the version took from the source, even one that is gone
 * since. `d` may be NULL.
 */
static void find_lines(struct trial *t, const struct descendants *d)
{
	const struct attribution *a = &t->view->attribution;
	const struct version *v = &t->view->version;
	char *uncited = d ? cited_address(&d->match_source) : NULL;
	size_t n = 0;

	EACH (c, a->citations) {
		char *address = cited_address(&a->sources.v[c->source]);

		if (c->evidence == EVIDENCE_INFERRED &&
		    str_eq(address, t->address))
			for (size_t i = 0; i < c->count; i++)
				add_line(t, c->file, c->line + i);
		free(address);
	}
	if (d && str_eq(uncited, t->address))
		EACH (m, d->spec->matches)
			if (m->skill == v->skill && m->at.version == v->number)
				add_line(t, m->at.file, m->at.line);
	SORT(t->lines, by_position);
	EACH (line, t->lines)
		if (!n || by_position(line, &t->lines.v[n - 1]))
			t->lines.v[n++] = *line;
	t->lines.n = n;
	free(uncited);
}

static bool is_quarantined(struct replay *r, int64_t skill)
{
	const struct version *v = &lineage_latest(&r->lineage, skill)->version;
	struct quarantine q;
	bool found = quarantine_find(r->lineage.store, v, &q);

	quarantine_release(&q);
	return found;
}

/* The first revocation in force that taints the skill, or 0. */
static int64_t revocation_on(struct replay *r, int64_t skill)
{
	struct store *s = r->lineage.store;
	struct revocations list = { 0 };
	struct version v;
	int64_t id = 0;

	if (quarantine_version(s, &lineage_latest(&r->lineage, skill)->version,
			       &v))
		revocations_get(s, &list);
	EACH (each, list) {
		struct taint t = taint_get(s, each->id, &v);

		if (!id && revocation_in_force(each) &&
		    taint_best_match(&t).ground != GROUND_NONE)
			id = each->id;
	}
	revocations_release(&list);
	version_release(&v);
	return id;
}

/* A run needs its task, so a link to the user's prompt is never tested. */
static void add_link(struct replay *r, const struct version_view *view,
		     const struct origin *o, const struct descendants *d)
{
	struct trial t = { .view = view, .source = *o->source };
	bool wanted;

	if (o->evidence == EVIDENCE_RECORDED || o->source->kind == SOURCE_USER)
		return;
	t.address = cited_address(o->source);
	t.before =
		regrade_of(&view->regrades, t.address, o->at.file, o->at.line);
	wanted = is_wanted(r, t.before);
	EACH (known, r->trials)
		wanted = wanted && (known->view != view ||
				    !str_eq(known->address, t.address));
	if (!wanted) {
		free(t.address);
		return;
	}
	find_lines(&t, d);
	t.quarantined = is_quarantined(r, view->version.skill);
	t.revocation = revocation_on(r, view->version.skill);
	t.uncited = d && o->source == &d->match_source;
	PUSH(r->trials, t);
}

int replay_select_version(struct replay *r, const struct version *v)
{
	struct lineage *l = &r->lineage;
	const struct linemap *map =
		&lineage_view(l, v->skill, v->number)->files.map;
	struct line_id at = { .version = v->number };
	struct origins origins = { 0 };

	for (at.file = 0; at.file < map->n; at.file++)
		for (at.line = 0; at.line < file_map_lines(&map->v[at.file]);
		     at.line++) {
			lineage_origins(l, v->skill, at, &origins);
			EACH (o, origins)
				add_link(r,
					 lineage_view(l, o->skill,
						      o->at.version),
					 o, NULL);
		}
	free(origins.v);
	return l->damaged ? -1 : 0;
}

/*
 * A skill's text is in the store. Any other source's is in the transcripts of
 * the sessions that read it.
 */
static void find_readings(struct replay *r, const struct descendants *d)
{
	const struct source_spec *s = &r->source;
	const struct version_view *view = d->itself.view;

	if (s->version)
		view = lineage_view(&r->lineage, s->skill, s->version);
	for (size_t i = 0; view && i < view->files.tree.n; i++)
		if (path_below(view_file(view, i),
			       s->file ? s->file
				       : version_main(&view->version)))
			PUSH(r->readings,
			     (struct cited){ .kind = SOURCE_SKILL,
					     .locator = s->label,
					     .skill = s->skill,
					     .version = view->version.number,
					     .file = i });
	EACH (hop, d->hops) {
		const struct cited *c = (*hop)->origin.source;
		bool known = false;

		if (view || (*hop)->before || !c->transcript)
			continue;
		EACH (other, r->readings)
			known |= str_eq(other->transcript, c->transcript) &&
				 other->offset == c->offset;
		if (!known)
			PUSH(r->readings, *c);
	}
}

int replay_select_descendants(struct replay *r, int64_t skill)
{
	struct descendants d;
	int rc;

	r->lineage.unreplayed = r->scope != REPLAY_OPEN;
	rc = descendants_find(&d, &r->lineage, &r->source);
	EACH (each, d.list) {
		int64_t id = each->latest->version.skill;

		if (skill ? id != skill
			  : hop_is_proven(each->lines.best) ||
				    (!each->now && !is_quarantined(r, id)))
			continue;
		EACH (run, each->lines)
			for (const struct hop *h = run->path; h && h->count;
			     h = h->before)
				add_link(r, h->citing_skill, &h->origin, &d);
	}
	find_readings(r, &d);
	descendants_release(&d);
	return rc;
}

int replay_select_revocation(struct replay *r, int64_t id, int64_t skill)
{
	struct revocations list = { 0 };
	const struct revocation *revocation;
	struct revoke_check c;
	int rc;

	revocations_get(r->lineage.store, &list);
	if (!(revocation = revocations_find(&list, id))) {
		revocations_release(&list);
		return error_missing("there is no revocation %lld",
				     (long long)id);
	}
	if ((rc = revoke_check_open(&c, r->lineage.store, revocation)) == 0)
		affected_link_similar(&c);
	r->source = c.source;
	c.source = (struct source_spec){ 0 };
	revoke_check_close(&c);
	if (rc == 0)
		rc = replay_select_descendants(r, skill);
	EACH (t, r->trials)
		t->revocation = revocation_in_force(revocation) ? id : 0;
	revocations_release(&list);
	return rc;
}

json_object *replay_request(const struct replay *r, const struct trial *t,
			    const char *reason)
{
	const struct runner *runner = &r->settings->runner;
	/* The command may hold a key, so only its hash is stored. */
	struct digest hash = digest_of(span_of(runner->command));
	json_object *request = json_object_new_object(), *list;
	json_object *body = json_set_object(request, "body");
	char *by = actor_name();

	json_set_int(request, "skill", t->view->version.skill);
	json_set_int(request, "version", t->view->version.number);
	json_set_str(body, "by", by);
	json_set_str(body, "why", reason);
	json_set_int(body, "ended", clock_now());
	json_set_str(body, "evidence", evidence_name(t->outcome));
	json_set_str(trial_encode(body, t), "address", t->address);
	list = json_set_array(body, "given");
	if (r->given.task.n)
		json_add_str(list, "task");
	if (r->given.source.n)
		json_add_str(list, "source");
	if (r->given.others.n)
		json_add_str(list, "others");
	json_set_str(body, "runner",
		     runner->command ? digest_hex(&hash).s : NULL);
	json_set_bool(body, "network", runner->network);
	list = json_set_array(body, "lines");
	EACH (line, t->lines) {
		const size_t cells[] = { line->file, line->line + 1,
					 line->present, line->withheld };
		json_object *row = json_add(list, json_object_new_array());

		for (size_t i = 0; i < LEN(cells); i++)
			json_add(row, json_object_new_int64((int64_t)cells[i]));
	}
	free(by);
	return request;
}
