#include "agent/daemon/feeder.h"

#include <errno.h>
#include <unistd.h>

#include "agent/record/ingest.h"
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
	bool confined;
	struct buf *why;
};

/* Records the skill that holds the file, as it is now. */
static bool record_now(struct engine *e, const char *path)
{
	char *real = path_real(path), *inside = path_real_dir(path);
	const struct skill *linked;
	bool found;

	engine_look_around(e);
	/* Without events, the mirror may not have heard of a new skill. */
	mirror_refresh(&e->tracker.mirror, path);
	mirror_refresh(&e->tracker.mirror, inside);
	if (e->tracker.mirror.changed)
		tracker_walk(&e->tracker, &e->now, CAUSE_GAP);
	linked = table_get(&e->recorder.targets, span_of(real));
	found = tracker_now(&e->tracker, &e->now,
			    linked ? linked->latest.path : inside) ||
		tracker_now(&e->tracker, &e->now, real);
	free(real);
	free(inside);
	return found;
}

/* After record_now(). The refusal does not tell whether the file exists. */
static bool may_touch(const struct feeding *f, const char *path)
{
	const struct engine *e = f->engine;
	char *real;
	bool watched;

	if (!f->confined)
		return true;
	real = path[0] == '/' ? path_real(path) : NULL;
	watched = real && (tracker_holds(&e->tracker, real) ||
			   table_get(&e->recorder.targets, span_of(real)) ||
			   roots_hold_real(&e->recorder.roots, real));
	if (!watched)
		buf_addf(f->why, "'%s' is in no watched skill or root", path);
	free(real);
	return watched;
}

/* When the skill that held a path was removed, or 0 if it was not. */
static int64_t time_removed(struct engine *e, const char *path)
{
	char *real = path_real_dir(path);
	int64_t time = tracker_left(&e->tracker, real);
	struct version v = { 0 };

	if (!time && select_holder(e->recorder.store, real, &v) &&
	    v.change == CHANGE_REMOVED)
		time = v.written;
	version_release(&v);
	free(real);
	return time;
}

static int take_write(struct feeding *f)
{
	struct roots *roots = &f->engine->recorder.roots;
	char *path = path_absolute(f->cwd, f->line.locator);
	int64_t removed;
	bool found, there;
	int rc = -1;

	if (!path) {
		buf_adds(f->why, "\"path\" must be absolute");
		return -1;
	}
	roots_learn_dir(roots, f->event.cwd);
	if (!f->confined)
		roots_learn_file(roots, path);
	found = record_now(f->engine, path);
	if (!may_touch(f, path)) {
		free(path);
		return -1;
	}
	there = access(path, F_OK) == 0;
	removed = there ? 0 : time_removed(f->engine, path);
	/* A file may be written before its folder gets a SKILL.md. */
	if (found || removed || (there && roots_hold(roots, path))) {
		ingest_write(&f->ingest, &f->event, path, removed);
		rc = 0;
	} else if (access(path, F_OK) < 0) {
		buf_addf(f->why, "cannot find '%s': %s", path, strerror(errno));
	} else {
		buf_addf(f->why,
			 "'%s' is in no watched skill; add its root to the "
			 "settings or to SKILLTRAIL_ROOTS%s",
			 path,
			 f->engine->watching ? ", and restart the watcher"
					     : "");
	}
	free(path);
	return rc;
}

/* The path of a skill's file, from a path to it or its folder, or its name. */
static char *skill_path(struct feeding *f)
{
	char *path = path_absolute(f->cwd, f->line.locator), *file;
	struct buf ignored = { 0 };
	struct version v = { 0 };
	struct stat st;
	/* The server's directory means nothing to its clients. */
	bool placed = path && (f->line.cwd || !f->confined), numbered;

	if (!strchr(f->line.locator, '/') &&
	    (!placed || access(path, F_OK) < 0) &&
	    select_version(f->engine->recorder.store, f->cwd, f->line.locator,
			   &v, &numbered, &ignored) == 0)
		str_set(&path, v.path);
	version_release(&v);
	buf_release(&ignored);
	if (!path || stat(path, &st) < 0 || !S_ISDIR(st.st_mode))
		return path;
	file = path_join(path, SKILL_FILE);
	free(path);
	return file;
}

static char *locator_of(struct feeding *f)
{
	char *path = NULL;

	if (f->line.kind == SOURCE_SKILL)
		path = skill_path(f);
	else if (f->line.kind == SOURCE_FILE && f->line.cwd &&
		 !url_is(f->line.locator))
		path = path_absolute(f->cwd, f->line.locator);
	return path ? path : xstrdup(f->line.locator);
}

static int take_source(struct feeding *f)
{
	struct buf bytes = { 0 }, converted = { 0 };
	char *locator = locator_of(f);
	int rc = 0;

	f->event.source = (struct input){ f->line.kind, locator };
	f->event.text = f->line.text;
	if (f->line.kind == SOURCE_SKILL && locator[0] == '/')
		record_now(f->engine, locator);
	if (!f->line.has_text && !may_touch(f, locator)) {
		free(locator);
		return -1;
	}
	if (!f->line.has_text) {
		rc = file_read(locator, &bytes, SNAPSHOT_FILE_MAX);
		f->event.text = plain_decode(buf_span(&bytes), &converted);
	}
	if (rc == 0)
		ingest_event(&f->ingest, &f->event);
	else
		buf_addf(f->why, "cannot read the skill '%s': %s", locator,
			 strerror(errno));
	buf_release(&bytes);
	buf_release(&converted);
	free(locator);
	return rc;
}

static int take_line(struct engine *e, struct span line,
		     const struct feed_input *input, struct buf *why,
		     bool *wrote)
{
	struct feeding f = { .engine = e,
			     .confined = input->confined,
			     .why = why };
	int rc = feed_parse(&f.line, line, why);

	if (rc == 0) {
		int64_t now = clock_now();

		f.cwd = path_absolute(input->cwd,
				      f.line.cwd ? f.line.cwd : ".");
		f.ingest = (struct ingest){ .recorder = &e->recorder,
					    .harness = f.line.harness,
					    .arrived = now };
		f.event = (struct event){
			.session = f.line.session,
			.cwd = f.line.cwd && !f.confined ? f.cwd : NULL,
			.time = f.line.time ? f.line.time : now
		};
		rc = f.line.is_write ? take_write(&f) : take_source(&f);
		*wrote |= f.line.is_write;
	}
	ingest_release(&f.ingest);
	json_object_put(f.line.record);
	free(f.cwd);
	return rc;
}

int feeder_run(struct engine *e, struct feed_input input, int64_t *bad_line)
{
	struct buf why = { 0 };
	struct span line;
	int64_t number = 0;
	bool wrote = false;
	int rc = 0;

	engine_begin(e);
	while (rc == 0 && span_line(&input.lines, &line)) {
		number++;
		if (span_trim(line).n)
			rc = take_line(e, line, &input, &why, &wrote);
	}
	e->declared |= wrote;
	*bad_line = 0;
	if (engine_commit(e) < 0) {
		rc = -1;
	} else if (rc < 0) {
		/* What else went wrong on the way is no fault of this line. */
		error_log();
		error_invalid("%s", buf_str(&why));
		*bad_line = number;
	}
	buf_release(&why);
	return rc < 0 ? -1 : wrote;
}
