#include "agent/record/scratch.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "agent/record/locator.h"
#include "agent/store/call_write.h"
#include "scanner/base/path.h"

/* The most places that one result or one write is traced back to. */
#define TRACED_MAX 64

/* The state of tracing one file back through the calls that wrote it. */
struct scratch_trace {
	const struct ingest *in;
	bool shown; /* the file is being read by the model, not copied */
	struct places *out;
	const char *file;
	bool replaced; /* the trace is over: a call made all of the file */
	bool piped;    /* a call filled it from other places */
	int64_t own; /* the fingerprint of the model's text that replaced it */
};

/* Takes over `place`, and drops it if it is a repeat. */
static void add_place(struct places *list, struct place *place)
{
	if (places_have(list, place))
		place_release(place);
	else
		PUSH(*list, *place);
}

/*
 * Did this call, which filled a folder above the file, make the file? A folder
 * that an archive was unpacked into may have other files too, so the file's
 * birth time decides. A file that is gone counts if it is only being copied.
 */
static bool made_file(const struct scratch_trace *t, const struct call_write *c)
{
	struct statx st;
	struct statx_timestamp stamp;
	int64_t born;

	if (c->scope != SCOPE_TREE || !c->from.n)
		return false;
	/* For what was read, a file's own name says more than a folder's. */
	if (t->shown && c->from.v->kind != SOURCE_WEB)
		return false;
	if (c->flags & CALL_WRITE_FOLDER)
		return true;
	if (call_write_is_off_clock(c) ||
	    statx(AT_FDCWD, t->file, 0, STATX_BTIME | STATX_CTIME, &st) < 0)
		return !t->shown;
	stamp = st.stx_mask & STATX_BTIME ? st.stx_btime : st.stx_ctime;
	born = clock_ms((struct timespec){ stamp.tv_sec, stamp.tv_nsec });
	return born >= c->started - CLOCK_TICK && born - CLOCK_TICK <= c->ended;
}

/* Goes back through the session's calls on the file, or on a folder above. */
static void trace_path(struct scratch_trace *t, const char *path, bool above)
{
	const struct ingest *in = t->in;
	struct call_writes made = { 0 };

	call_writes_latest(in->recorder->store, in->session,
			   recorder_path_key(in->recorder, path), &made);
	for (size_t i = 0; i < made.n && !t->replaced; i++) {
		struct call_write *c = &made.v[i];

		/* In a backfill, later calls are stored already. */
		if ((c->at.transcript == in->at.transcript && in->at.time &&
		     c->at.time > in->at.time) ||
		    (above && !made_file(t, c)))
			continue;
		t->replaced = above || (c->flags & CALL_WRITE_REPLACES) ||
			      made_file(t, c);
		if (t->replaced && !c->from.n)
			t->own = c->fingerprint;
		t->piped |= c->from.n > 0;
		while (c->from.n && t->out->n < TRACED_MAX)
			add_place(t->out, &c->from.v[--c->from.n]);
	}
	call_writes_release(&made);
}

void scratch_trace_input(const struct ingest *in, const struct input *input,
			 bool shown, struct places *out, int64_t *own)
{
	char *real =
		input->kind == SOURCE_FILE
			? real_paths_resolve(in->real_paths, input->locator)
			: NULL;
	struct place place = place_of_real(in->recorder, input, real);
	struct scratch_trace t = { in, shown, out, .file = real };

	/* An item in its place is a source, with origins of its own. */
	if (real && !(place.skill_file &&
		      (shown || is_item_place(in->recorder, input->locator)))) {
		char *dir = xstrdup(real);

		trace_path(&t, dir, false);
		/* Stop short of "/", which stands for an unknown path. */
		while (!t.replaced && path_up(dir) && dir[1])
			trace_path(&t, dir, true);
		free(dir);
	}
	free(real);
	if (t.replaced && !t.piped && !place.skill_file)
		*own = t.own;
	if (!t.replaced || (!t.piped && (shown || place.skill_file)))
		add_place(out, &place);
	else
		place_release(&place);
}
