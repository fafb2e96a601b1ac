#include "agent/record/hunks.h"

#include "agent/store/call_hunks.h"
#include "scanner/match/placement.h"
#include "scanner/text/diff.h"
#include "scanner/text/fingerprint.h"

/* A call with more lines is known only by its fingerprint. */
#define HUNK_LINES_MAX 20000

void hunks_of_path(const struct action *a, const char *path, struct buf *out)
{
	bool spelled = false;

	EACH (t, a->targets)
		if (str_eq(t->path, path) && t->scope != SCOPE_NAMED &&
		    !t->hunks.n && !t->literal && !t->textless)
			return;
	EACH (t, a->targets)
		if (str_eq(t->path, path)) {
			hunks_add(out, HUNK_START,
				  span_of(t->hunks.n ? "\n" : ""));
			buf_add(out, buf_span(&t->hunks));
			spelled |= t->literal && !t->hunks.n;
		}
	if (spelled && a->text.n) {
		hunks_add(out, HUNK_START, span_of("\n"));
		hunks_add(out, HUNK_SPELLED, buf_span(&a->text));
	}
}

void hunks_store(struct recorder *r, const struct call_write *c,
		 struct span hunks, int64_t seen)
{
	struct buf text = { 0 }, fingerprint = { 0 }, hashed = { 0 };

	if (!hunks.n || text_lines(hunks) > HUNK_LINES_MAX)
		return;
	hunks_text(hunks, true, &text);
	fingerprint_make(&fingerprint, &r->hasher, buf_span(&text),
			 span_of(""));
	placement_hash_hunks(&hashed, &r->hasher, hunks);
	call_hunks_put(r->store, c, buf_span(&hashed),
		       fingerprint_put(r->store, buf_span(&fingerprint), seen));
	buf_release(&text);
	buf_release(&fingerprint);
	buf_release(&hashed);
}
