#include "agent/record/scratch_files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "agent/record/locator.h"
#include "agent/store/call_write.h"
#include "scanner/base/path.h"

/* Places that one result or one write is traced back to. */
#define RELAYED_MAX 64

struct relay {
	const struct ingest *in;
	bool shown;
	struct places *out;
	char *file;
	bool replaced; /* the search is over: a call made all of the file */
	bool piped;
	int64_t own;
};

static void add_once(struct places *list, struct place *place)
{
	EACH (p, *list)
		if (p->kind == place->kind &&
		    str_eq(p->locator, place->locator)) {
			place_release(place);
			return;
		}
	PUSH(*list, *place);
}

/*
 * A folder that an archive was unpacked into may have other files too, so the
 * file's age decides. One that is gone was scratch, if it was only copied on.
 */
static bool brought_file(const struct relay *k, const struct call_write *c)
{
	struct statx st;
	struct statx_timestamp t;
	int64_t born;

	if (c->scope != SCOPE_TREE || !c->from.n)
		return false;
	/* For what was read, a file's own name says more than a folder's. */
	if (k->shown && c->from.v->kind != SOURCE_WEB)
		return false;
	if (c->flags & CALL_WRITE_FOLDER)
		return true;
	if (call_write_is_off_clock(c) ||
	    statx(AT_FDCWD, k->file, 0, STATX_BTIME | STATX_CTIME, &st) < 0)
		return !k->shown;
	t = st.stx_mask & STATX_BTIME ? st.stx_btime : st.stx_ctime;
	born = clock_ms((struct timespec){ t.tv_sec, t.tv_nsec });
	return born >= c->started - CLOCK_TICK && born - CLOCK_TICK <= c->ended;
}

/* Goes back through the session's calls on the file, or on a folder above. */
static void search(struct relay *k, const char *path, bool above)
{
	const struct ingest *in = k->in;
	struct call_writes made = { 0 };

	call_writes_latest(in->recorder->store, in->session,
			   recorder_hash(in->recorder, "path", span_of(path)),
			   &made);
	for (size_t i = 0; i < made.n && !k->replaced; i++) {
		struct call_write *c = &made.v[i];

		/* A record read again meets the claims of later ones. */
		if ((c->at.transcript == in->at.transcript && in->at.time &&
		     c->at.time > in->at.time) ||
		    (above && !brought_file(k, c)))
			continue;
		k->replaced = above || (c->flags & CALL_WRITE_WHOLE) ||
			      brought_file(k, c);
		if (k->replaced && !c->from.n)
			k->own = c->fingerprint;
		k->piped |= c->from.n > 0;
		while (c->from.n && k->out->n < RELAYED_MAX)
			add_once(k->out, &c->from.v[--c->from.n]);
	}
	call_writes_release(&made);
}

static void search_upwards(struct relay *k, const char *path)
{
	char *dir = path_real(path);

	k->file = xstrdup(dir);
	search(k, dir, false);
	/* A call claims the root folder if it does not say where. */
	while (!k->replaced && path_up(dir) && dir[1])
		search(k, dir, true);
	free(k->file);
	free(dir);
}

void scratch_files_trace(const struct ingest *in, const struct input *input,
			 bool shown, struct places *out, int64_t *own)
{
	struct place place = place_of(in->recorder, input);
	struct relay k = { .in = in, .shown = shown, .out = out };

	/* A skill in a root is a source, with origins of its own. */
	if (input->kind == SOURCE_FILE &&
	    !(place.skill_file &&
	      (shown || roots_hold(&in->recorder->roots, input->locator))))
		search_upwards(&k, input->locator);
	if (k.replaced && !k.piped && !place.skill_file)
		*own = k.own;
	if (!k.replaced || (!k.piped && (shown || place.skill_file)))
		add_once(out, &place);
	else
		place_release(&place);
}
