#include "agent/record/answer.h"

#include "agent/record/locator.h"
#include "agent/record/scratch.h"
#include "agent/store/forgotten.h"
#include "scanner/base/path.h"
#include "scanner/source/answer.h"

/* A shorter name of a session may be in a path by chance. */
#define SESSION_NAME_MIN 16

/* Drops a path that the privacy setting or `forget` keeps out of the store. */
static void withhold(const struct recorder *r, char **path)
{
	if (r->settings->strict ||
	    forgotten_mask(r->store, &r->key, SOURCE_FILE, path))
		str_set(path, NULL);
}

/* The session's folder, or one above it, can be given without naming it. */
static void withhold_dir(const struct recorder *r, const char *cwd, char **dir)
{
	const char *below = cwd && *dir ? path_below(cwd, *dir) : NULL;
	struct span rest = span_of(below), name;
	struct buf up = { 0 };

	withhold(r, dir);
	if (*dir || !below)
		return;
	buf_addc(&up, '.');
	while (span_cut(&rest, '/', &name))
		buf_adds(&up, name.n ? "/.." : "");
	*dir = buf_detach(&up);
}

void outline_of_call(const struct ingest *in, const struct event *call,
		     struct outline *out)
{
	const struct recorder *r = in->recorder;

	if (!sections_divide(&call->action->sections))
		return;
	sections_add_all(&out->sections, &call->action->sections);
	EACH (s, out->sections) {
		struct input tool =
			through_of(r, &(struct input){ SOURCE_TOOL, s->tool });
		struct section_places shown = { 0 };

		/* A lone section has the places of its call. */
		if (out->sections.n > 1)
			EACH (input, s->sources)
				scratch_trace_input(in, input, true,
						    &shown.places, &shown.own);
		PUSH(out->shown, shown);
		inputs_release(&s->sources);
		free(s->tool);
		s->tool = tool.locator;
		s->before = label_hide(s->before, &r->key);
		s->after = label_hide(s->after, &r->key);
		withhold_dir(r, call->cwd, &s->dir);
		withhold(r, &s->path);
		withhold(r, &s->other);
	}
}

/* Makes a stored path absolute, or drops it. `forget` may have replaced it. */
static void restore(const char *cwd, char **path)
{
	char *stored = *path;

	if (!stored || *stored == '/')
		return;
	*path = cwd && *stored == '.' ? path_resolve(cwd, stored) : NULL;
	free(stored);
}

static void add_copy(struct places *list, const struct place *p)
{
	struct place copy = { .kind = p->kind };

	if (places_have(list, p))
		return;
	copy.through = input_copy(&p->through);
	str_set(&copy.locator, p->locator);
	str_set(&copy.skill_file, p->skill_file);
	PUSH(*list, copy);
}

/* Adds the places of a part's sections that are incidental, or are not. */
static void add_places(const struct ingest *in, const struct outline *l,
		       const struct answer_part *part, unsigned incidental,
		       struct places *out)
{
	for (size_t i = part->first; i < part->end; i++) {
		if ((l->sections.v[i].flags & SECTION_INCIDENTAL) != incidental)
			continue;
		if (out->n >= INPUTS_MAX && l->shown.v[i].places.n) {
			PUSH(*out, place_of(in->recorder, &input_unlisted));
			return;
		}
		EACH (p, l->shown.v[i].places)
			add_copy(out, p);
	}
}

/* Adds the places of a part, and sets what its text may echo. */
static void find_places(const struct ingest *in, const struct outline *l,
			const struct answer_part *part,
			const struct places *of_call, struct places *out,
			int64_t *minus)
{
	if (part->place.locator) {
		/* A file that has the words searched for is no echo. */
		if (part->place.kind == SOURCE_FILE && !part->mixed)
			*minus = 0;
		scratch_trace_input(in, &part->place, true, out, minus);
		return;
	}
	if (l->sections.n == 1)
		EACH (p, *of_call)
			add_copy(out, p);
	add_places(in, l, part, 0, out);
	if (!out->n)
		add_places(in, l, part, SECTION_INCIDENTAL, out);
	for (size_t i = part->first; i < part->end; i++)
		if (l->shown.v[i].own)
			*minus = l->shown.v[i].own;
}

/*
 * Is it only by the answer's word that the part is from this place? It is not
 * if the call named the place, or a pattern that the place fits.
 */
static bool is_claimed(const struct outline *l, const struct answer_part *part,
		       const struct places *of_call, const struct place *p)
{
	const struct section *s = &l->sections.v[part->first];

	if (!part->place.locator || s->form == SECTION_PLAIN ||
	    (s->form == SECTION_HEADED && s->path))
		return false;
	if (part->mixed || s->flags & SECTION_GIT)
		return true;
	return !places_have(l->sections.n > 1 ? &l->shown.v[part->first].places
					      : of_call,
			    p);
}

/* A search may find the session's transcript, which has only what it knew. */
static bool is_own_transcript(const struct ingest *in, const struct input *file)
{
	struct span path = span_of(file->locator);

	return file->kind == SOURCE_FILE && span_ends(path, ".jsonl") &&
	       strlen(in->session_name) >= SESSION_NAME_MIN &&
	       span_has(path, in->session_name);
}

void outline_cut(struct ingest *in, const struct event *result,
		 struct outline *outline, const struct text_read *whole,
		 text_read_fn *fn)
{
	const struct call_answer answer = { whole->text, result->data,
					    &outline->sections,
					    &in->recorder->key };
	struct answer_parts parts = { 0 };

	EACH (s, outline->sections) {
		restore(result->cwd, &s->dir);
		restore(NULL, &s->path);
		restore(NULL, &s->other);
	}
	if (!answer_cut(&answer, &parts))
		fn(in, whole);
	EACH (part, parts) {
		struct input through = answer_through(&answer, part);
		struct places places = { 0 };
		struct text_read read = { &places, buf_span(&part->text),
					  .minus = whole->minus };

		if (is_own_transcript(in, &part->place))
			continue;
		find_places(in, outline, part, whole->places, &places,
			    &read.minus);
		read.mixed = part->mixed || places.n > 1;
		EACH (p, places)
			if (through.locator && p->kind != SOURCE_TOOL &&
			    !p->through.locator) {
				p->through = input_copy(&through);
				p->claimed = is_claimed(outline, part,
							whole->places, p);
			}
		if (part->unlisted)
			PUSH(places, place_of(in->recorder, &input_unlisted));
		fn(in, &read);
		places_release(&places);
	}
	parts_release(&parts);
}
