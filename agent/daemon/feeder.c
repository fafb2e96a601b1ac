#include "agent/daemon/feeder.h"

#include <errno.h>
#include <unistd.h>

#include "agent/record/ingest.h"
#include "agent/record/locator.h"
#include "agent/store/enforcement.h"
#include "agent/store/select.h"
#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/harness/feed.h"
#include "scanner/text/plain.h"
#include "scanner/text/url.h"
#include "scanner/tree/snapshot.h"

/* One line, on its way in. */
struct feeding {
	struct engine *engine;
	struct feed_line line;
	struct ingest ingest;
	struct event event;
	char *cwd;
	bool confined; /* it may add no root, and have no unwatched file read */
};

/*
 * Records the item that holds the file, as it is now. Returns 1, 0 if there is
 * no such item, or -1 if the store has failed.
 */
static int record_now(struct engine *e, const char *path)
{
	char *real = path_real(path), *real_dir = path_real_dir(path);
	const struct skill *linked;
	bool in_skill;

	engine_check_disk(e);
	/* Without events, the mirror may not know of a new skill. */
	mirror_refresh(&e->tracker.mirror, path);
	mirror_refresh(&e->tracker.mirror, real_dir);
	if (e->tracker.mirror.changed)
		tracker_walk(&e->tracker, &e->now, CAUSE_GAP);
	linked = table_get(&e->recorder.targets, span_of(real));
	in_skill =
		tracker_record_now(&e->tracker, &e->now,
				   linked ? linked->latest.path : real_dir) ||
		tracker_record_now(&e->tracker, &e->now, real);
	free(real);
	free(real_dir);
	if (store_failed(e->recorder.store))
		return -1;
	/* Whatever else went wrong in recording is no fault of the line. */
	error_log();
	return in_skill;
}

/*
 * Refuses a confined feed an unwatched path, without showing whether the file
 * exists. Call it after record_now().
 */
static int check_allowed(const struct feeding *f, const char *path)
{
	const struct engine *e = f->engine;
	char *real;
	bool watched;

	if (!f->confined)
		return 0;
	real = path[0] == '/' ? path_real(path) : NULL;
	watched = real && (table_get_nearest(&e->tracker.by_path, real) ||
			   table_get(&e->recorder.targets, span_of(real)) ||
			   roots_hold_real(&e->recorder.roots, real));
	free(real);
	return watched ? 0
		       : error_invalid("'%s' is in no watched skill or root",
				       path);
}

/* When the skill that held a path was removed, or 0 if it was not. */
static int64_t time_removed(struct engine *e, const char *path)
{
	char *real = path_real_dir(path);
	int64_t time = tracker_vanished_at(&e->tracker, real);
	struct version v = { 0 };

	if (!time && select_enclosing(e->recorder.store, real, &v) &&
	    v.change == CHANGE_REMOVED)
		time = v.written;
	version_release(&v);
	free(real);
	return time;
}

/*
 * The watcher may take a write out before it is declared. Returns when the
 * version that it acted on was written, or 0 if it did not act last.
 */
static int64_t time_before_enforcement(struct store *s, const char *path)
{
	char *real = path_real_dir(path);
	struct version v = { 0 }, before = { 0 };
	int64_t time = 0;

	if (select_enclosing(s, real, &v) &&
	    operation_is_enforcing(s, v.operation) &&
	    version_previous(s, &v, &before))
		time = before.written;
	version_release(&v);
	version_release(&before);
	free(real);
	return time;
}

static int feed_write(struct feeding *f)
{
	struct learner *learner = &f->engine->recorder.learner;
	char *path = path_absolute(f->cwd, f->line.locator);
	int in_skill, rc = -1;
	int64_t written;
	bool exists;

	if (!path)
		return error_invalid("\"path\" must be absolute");
	learn_dir(learner, f->event.cwd);
	if (!f->confined)
		learn_file(learner, path);
	in_skill = record_now(f->engine, path);
	if (in_skill < 0 || check_allowed(f, path) < 0)
		goto out;
	exists = access(path, F_OK) == 0;
	written = time_before_enforcement(f->engine->recorder.store, path);
	if (!written && !exists)
		written = time_removed(f->engine, path);
	/* A file may be written before its folder gets a SKILL.md. */
	if (in_skill || written ||
	    (exists && is_item_place(&f->engine->recorder, path))) {
		ingest_write(&f->ingest, &f->event, path, written);
		rc = 0;
	} else if (access(path, F_OK) < 0) {
		error_invalid("cannot find '%s': %s", path, strerror(errno));
	} else {
		error_invalid(
			"'%s' is in no watched skill; add its root to the "
			"settings or to SKILLTRAIL_ROOTS%s",
			path,
			f->engine->watching ? ", and restart the watcher" : "");
	}
out:
	free(path);
	return rc;
}

/* The path of a skill's file, from a path to it or its folder, or its name. */
static char *skill_path(struct feeding *f)
{
	char *path = path_absolute(f->cwd, f->line.locator), *file;
	struct version v = { 0 };
	struct stat st;
	/* The server's directory means nothing to its clients. */
	bool placed = path && (f->line.cwd || !f->confined), numbered;

	if (!strchr(f->line.locator, '/') &&
	    (!placed || access(path, F_OK) < 0) &&
	    select_version(f->engine->recorder.store, f->cwd, f->line.locator,
			   &v, &numbered) == 0)
		str_set(&path, v.path);
	version_release(&v);
	if (!path || stat(path, &st) < 0 || !S_ISDIR(st.st_mode))
		return path;
	file = path_join(path, SKILL_FILE);
	free(path);
	return file;
}

/* Was the file written after a line's time? That may be in whole seconds. */
static bool is_newer(const char *file, int64_t time)
{
	int64_t written = clock_ms(stat_nearest(file, stat).st_ctim);

	return time && written >= time + (time % SECOND ? 1 : SECOND);
}

static int feed_source(struct feeding *f)
{
	const struct feed_line *line = &f->line;
	struct buf bytes = { 0 }, converted = { 0 };
	char *locator = NULL, *relay = NULL;
	int rc = -1;

	if (line->kind == SOURCE_SKILL)
		locator = skill_path(f);
	else if (line->kind == SOURCE_FILE && line->cwd &&
		 !url_is(line->locator))
		locator = path_absolute(f->cwd, line->locator);
	if (!locator)
		locator = xstrdup(line->locator);
	if (line->kind == SOURCE_SKILL && locator[0] == '/' &&
	    record_now(f->engine, locator) < 0)
		goto out;
	f->event.source = (struct input){ line->kind, locator };
	f->event.through = line->through;
	f->event.claimed = line->through.kind == SOURCE_TOOL;
	if (line->through.kind == SOURCE_FILE && line->cwd &&
	    !url_is(line->through.locator))
		f->event.through.locator = relay =
			path_absolute(f->cwd, line->through.locator);
	f->event.text = line->text;
	if (!line->has_text) {
		if (check_allowed(f, locator) < 0)
			goto out;
		if (file_read(locator, &bytes, SNAPSHOT_FILE_MAX) < 0) {
			error_invalid("cannot read the skill '%s': %s", locator,
				      strerror(errno));
			goto out;
		}
		f->event.text = plain_decode(buf_span(&bytes), &converted);
		f->event.unseen = is_newer(locator, line->time);
	}
	ingest_event(&f->ingest, &f->event);
	rc = 0;
out:
	buf_release(&bytes);
	buf_release(&converted);
	free(locator);
	free(relay);
	return rc;
}

int feeder_run(struct engine *e, struct daemon_request *r)
{
	struct store *s = e->recorder.store;
	struct error refusal = { 0 };
	struct span rest = r->body, line;
	int64_t number = 0;
	bool wrote = false;
	int rc = 0;

	engine_begin(e);
	while (rc == 0 && !store_failed(s) && span_line(&rest, &line)) {
		struct feeding f = { .engine = e,
				     .confined =
					     r->kind == REQUEST_FEED_CONFINED };
		int64_t now = clock_now();

		number++;
		if (!span_trim(line).n)
			continue;
		/* An error from earlier work is no fault of this line. */
		error_log();
		rc = feed_line_parse(&f.line, line);
		if (rc == 0) {
			f.cwd = path_absolute(r->cwd,
					      f.line.cwd ? f.line.cwd : ".");
			f.event.session = f.line.session;
			f.event.cwd = f.line.cwd && !f.confined ? f.cwd : NULL;
			f.event.time = f.line.time ? f.line.time : now;
			ingest_init(&f.ingest, &e->recorder, f.line.harness,
				    now);
			rc = f.line.is_write ? feed_write(&f) : feed_source(&f);
			wrote |= f.line.is_write;
			ingest_release(&f.ingest);
		}
		json_object_put(f.line.record);
		free(f.cwd);
	}
	if (rc < 0 && !store_failed(s))
		refusal = error_take();
	e->change_ended |= wrote;
	r->bad_line = 0;
	if (engine_commit(e) < 0) {
		rc = -1;
	} else if (rc < 0) {
		error_log();
		error_raise(&refusal);
		r->bad_line = number;
	}
	error_release(&refusal);
	return rc < 0 ? -1 : wrote;
}
