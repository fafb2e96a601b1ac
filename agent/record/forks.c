#include "agent/record/forks.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "agent/store/transcript.h"

static bool stat_transcript(struct store *s, int64_t id, struct statx *st)
{
	char *path = transcript_path(s, id);
	bool exists = path && statx(AT_FDCWD, path, 0,
				    STATX_BTIME | STATX_MTIME, st) == 0;

	free(path);
	return exists;
}

static int compare_stamps(struct statx_timestamp a, struct statx_timestamp b)
{
	return a.tv_sec != b.tv_sec ? COMPARE(a.tv_sec, b.tv_sec)
				    : COMPARE(a.tv_nsec, b.tv_nsec);
}

bool forks_is_older(struct store *s, int64_t a, int64_t b)
{
	struct statx x, y;
	int order = 0;

	if (!stat_transcript(s, a, &x) || !stat_transcript(s, b, &y))
		return false;
	if (x.stx_mask & y.stx_mask & STATX_BTIME)
		order = compare_stamps(x.stx_btime, y.stx_btime);
	return (order ? order : compare_stamps(x.stx_mtime, y.stx_mtime)) < 0;
}

void forks_mark_copy(struct store *s, const struct call_write *c)
{
	struct call_writes twins = { 0 };

	if (c->flags & CALL_WRITE_COPIED)
		return;
	call_writes_twins(s, c, &twins);
	EACH (twin, twins) {
		const struct call_write *copy =
			forks_is_older(s, c->at.transcript, twin->at.transcript)
				? twin
				: c;

		call_write_set_copied(s, copy->id);
		if (copy->used)
			review_add(s, copy->used);
	}
	call_writes_release(&twins);
}
