#include "agent/watch/history.h"

#include <errno.h>
#include <sys/stat.h>

#include "agent/store/transcript.h"
#include "scanner/base/clock.h"

struct unread_file {
	char *path;
	const struct profile *profile;
	int64_t written, size, left;
};

static void unread_file_free(void *value)
{
	struct unread_file *a = value;

	free(a->path);
	free(a);
}

void history_release(struct history *b)
{
	table_release(&b->by_path, unread_file_free);
	free(b->queue.v);
	json_object_put(b->recall.state);
	*b = (struct history){ 0 };
}

void history_add(struct history *b, const struct profile *profile,
		 const char *path)
{
	struct stat st = { 0 };
	struct unread_file *a;

	if (table_get(&b->by_path, span_of(path)) ||
	    (stat(path, &st) == 0 &&
	     transcript_is_read(b->recorder->store, path, st.st_size,
				clock_ms(st.st_mtim))))
		return;
	a = xmalloc(sizeof(*a));
	*a = (struct unread_file){ xstrdup(path), profile, clock_ms(st.st_mtim),
				   st.st_size, st.st_size };
	PUSH(b->queue, a);
	table_put(&b->by_path, span_of(path), a);
	b->total += a->size;
	b->left += a->size;
	b->sorted = false;
}

bool history_holds(const struct history *b, const char *path)
{
	const struct unread_file *a = table_get(&b->by_path, span_of(path));
	struct stat st;

	return a && stat(path, &st) == 0 && st.st_size == a->size &&
	       clock_ms(st.st_mtim) == a->written;
}

static int oldest_first(const void *a, const void *b)
{
	return COMPARE((*(struct unread_file *const *)a)->written,
		       (*(struct unread_file *const *)b)->written);
}

static void read_next(struct history *b, size_t *spent, size_t budget)
{
	struct unread_file *a = b->queue.v[b->queue.n - 1];
	size_t before = *spent;
	int rc = follow_transcript(b->recorder, a->profile, a->path, spent,
				   budget);
	int64_t done =
		rc > 0 ? MIN(a->left, (int64_t)(*spent - before)) : a->left;

	if (rc < 0)
		notices_add_unreadable(b->obstacles, a->path, errno);
	a->left -= done;
	b->left -= done;
	if (rc > 0)
		return;
	table_remove(&b->by_path, span_of(a->path));
	unread_file_free(a);
	b->queue.n--;
}

void history_read(struct history *b, size_t *spent, size_t budget)
{
	if (!b->sorted)
		SORT(b->queue, oldest_first);
	b->sorted = true;
	while (b->queue.n && *spent < budget)
		read_next(b, spent, budget);
	/* Only now is it known which sessions wrote skills, and where. */
	b->recalling = b->queue.n ||
		       follow_recalls(b->recorder, &b->recall, spent, budget);
}

int history_left(const struct history *b)
{
	if (!b->queue.n && !b->recalling)
		return 0;
	return (int)MAX(1, b->left * 100 / MAX(1, b->total));
}
