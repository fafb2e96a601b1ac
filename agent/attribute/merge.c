#include "agent/attribute/merge.h"

#include "agent/attribute/delta.h"
#include "agent/record/locator.h"
#include "agent/store/blob.h"
#include "agent/store/select.h"
#include "scanner/base/path.h"
#include "scanner/text/fingerprint.h"

/* Of one skill's files, which may be a whole program. */
#define ABSORBED_MAX ADDED_TEXT_MAX

static void add_file(struct merge *m, struct recorder *r, const char *path,
		     const struct tree_file *f, struct position at)
{
	struct buf content = { 0 }, fingerprint = { 0 };
	struct source s = { .at = at };

	if (blob_read(r->store, &f->hash, &content) == 0)
		fingerprint_make(&fingerprint, &r->hasher, buf_span(&content),
				 span_of(""));
	if (fingerprint.n) {
		PUSH(m->fingerprints, fingerprint);
		fingerprint = (struct buf){ 0 };
		/* A stored fingerprint has a number above 0. */
		s.fingerprint = -(int64_t)m->fingerprints.n;
		s.place = place_of(
			r, &(struct input){ SOURCE_SKILL, (char *)path });
		str_set(&s.place.skill_file, path);
		PUSH(m->files, s);
	}
	buf_release(&content);
	buf_release(&fingerprint);
}

/* Returns the skill's number, or 0 if none is on record at that place. */
static int64_t add_skill(struct merge *m, struct recorder *r,
			 const struct ledger_row *t, int64_t time)
{
	struct position at = { t->at.transcript, t->at.offset, time };
	struct version holder = { 0 }, v = { 0 };
	struct version_files state = { 0 };
	int64_t room = ABSORBED_MAX, skill = 0;

	if (select_holder(r->store, t->path, &holder) &&
	    str_eq(path_below(t->path, holder.path), SKILL_FILE) &&
	    version_standing_at(r->store, holder.skill, time, &v) &&
	    version_read_files(r->store, &v, &state) == 0)
		skill = v.skill;
	EACH (f, state.tree) {
		char *path = path_join(holder.path, f->path);

		if (tree_has_content(f) && f->size <= room) {
			room -= f->size;
			add_file(m, r, path, f, at);
		}
		free(path);
	}
	version_files_release(&state);
	version_release(&v);
	version_release(&holder);
	return skill;
}

/* A skill that was first seen in the archive is known only by that place. */
void merge_load(struct merge *m, struct recorder *r, const struct ledger_row *t,
		const struct version *v)
{
	struct ledger_rows places = { 0 };

	ledger_rows_absorbed(r->store, t, &places);
	EACH (place, places) {
		struct absorbed *last;

		if (place == places.v || !str_eq(place->skill, place[-1].skill))
			PUSH(m->skills,
			     (struct absorbed){ xstrdup(place->skill), 0 });
		last = &m->skills.v[m->skills.n - 1];
		if (!last->skill)
			last->skill = add_skill(m, r, place, v->written);
	}
	ledger_rows_release(&places);
}

void merge_release(struct merge *m)
{
	EACH (it, m->skills)
		free(it->name);
	free(m->skills.v);
	sources_release(&m->files);
	EACH (fingerprint, m->fingerprints)
		buf_release(fingerprint);
	free(m->fingerprints.v);
}

bool merge_get_fingerprint(const struct merge *m, const struct source *source,
			   struct buf *out)
{
	if (source->fingerprint >= 0)
		return false;
	buf_resize(out, 0);
	buf_add(out, buf_span(&m->fingerprints.v[-source->fingerprint - 1]));
	return true;
}

static bool has_read(const struct merge *m, struct store *s,
		     const struct sources *sources, const struct source *file)
{
	struct buf ours = { 0 }, theirs = { 0 };
	bool found = false;

	merge_get_fingerprint(m, file, &ours);
	EACH (read, *sources)
		if (!found &&
		    str_eq(read->place.skill_file, file->place.skill_file)) {
			fingerprint_get(s, read->fingerprint, &theirs);
			found = span_eq(buf_span(&ours), buf_span(&theirs));
		}
	buf_release(&ours);
	buf_release(&theirs);
	return found;
}

void merge_add_sources(const struct merge *m, struct store *s,
		       struct sources *sources)
{
	EACH (file, m->files) {
		struct source copy = *file;

		if (has_read(m, s, sources, file))
			continue;
		copy.place.locator = xstrdup(file->place.locator);
		copy.place.skill_file = xstrdup(file->place.skill_file);
		PUSH(*sources, copy);
	}
}

static bool is_cited(const struct attribution *a, int64_t skill)
{
	EACH (c, a->citations)
		if (skill && a->sources.v[c->source].skill == skill)
			return true;
	return false;
}

/* One pass may fill a skill in several steps, each from other skills. */
void merge_name_skills(const struct merge *m, const struct attribution *a,
		       struct strings *names)
{
	bool any = false;

	EACH (it, m->skills)
		any |= is_cited(a, it->skill);
	EACH (it, m->skills)
		if (!any || is_cited(a, it->skill))
			strings_add(names, it->name);
}
