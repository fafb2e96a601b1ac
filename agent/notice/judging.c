#include "agent/notice/judging.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "agent/notice/cached_finding.h"
#include "agent/notice/finding_cache.h"
#include "agent/report/plugin_notes.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/os/worker.h"

/* Held through a round. It has the number of the item that is being judged. */
#define LOCK_FILE "findings.lock"

/* Milliseconds. No item is begun later in a round. */
#define ROUND_TIME 250

/* A hook leaves an item that has more to read. */
#define HURRIED_BYTES_MAX ((int64_t)MIB)
/* An item that has killed so many workers is given up until it changes. */
#define DEATHS_MAX 2
/* Of one item. The watcher reads them all at each notice. */
#define FINDINGS_MAX 500

/* The rules, kept between the rounds of one process. */
struct judging {
	struct rulebook book;
	struct digest_text key; /* of the cache that they were loaded for */
};

struct judging_round {
	const struct settings *settings;
	struct load_scope *scope; /* set only for a hook */
	int64_t until; /* no item is begun later, and a hook's is cut short */
	bool waits;    /* for the lock */
	bool died;     /* the last round's process */

	int lock;
	struct store *store;
	struct finding_cache cache;
	bool more; /* the time ran out */
};

/* What has to be judged of an item. */
struct file_choice {
	struct table files;
	int64_t size;	      /* of those */
	struct strings tests; /* others, whose hits were all excused as tests */
};

/* Does the file have a line that version `from` or a later one wrote? */
static bool has_lines_since(const struct version_files *files, size_t file,
			    int64_t from)
{
	if (file >= files->map.n)
		return true;
	EACH (run, files->map.v[file])
		if ((run->change == LINE_KEPT ? run->from.version
					      : files->version) >= from)
			return true;
	return false;
}

/* The item's files before version `number`. Empty if they tell nothing. */
static void read_files_before(struct store *s, const struct version *latest,
			      int64_t number, struct version_files *out)
{
	struct version v;

	if (version_get(s, latest->skill,
			version_floor(s, latest->skill, number - 1), &v) &&
	    v.change != CHANGE_REMOVED &&
	    str_eq(v.logical_path, latest->logical_path) &&
	    version_read_files(s, &v, out) < 0) {
		version_files_release(out);
		*out = (struct version_files){ 0 };
	}
	version_release(&v);
}

static void read_paths(struct table *out, json_object *list)
{
	struct buf path = { 0 };

	JSON_EACH (it, list) {
		json_unescape(&path, json_text(it.v, ""));
		table_add(out, buf_span(&path));
	}
	buf_release(&path);
}

static bool has_file(const struct version_files *all, const struct tree_file *f)
{
	return tree_same_file(f, tree_find(&all->tree, f->path));
}

/*
 * Chooses the files that may have findings: those that had some, and those with
 * new content or new origins. A checkout can bring back a file from before the
 * versions in doubt, so it is also compared with what was judged last.
 */
static void choose_files(struct file_choice *out, struct store *s,
			 const struct cached_item *item,
			 const struct version *latest)
{
	struct version_files now = { 0 }, sure = { 0 }, judged = { 0 };
	bool differ = item->fresh > item->from;
	struct table tests = { 0 };

	table_add(&out->files, span_of(version_main(latest)));
	read_paths(&out->files, json_get(item->result, "files"));
	read_paths(&tests, json_get(item->result, "tests"));
	version_read_files(s, latest, &now);
	if (!json_int(item->result, "partial"))
		read_files_before(s, latest, item->from, &sure);
	if (differ)
		read_files_before(s, latest, item->fresh, &judged);
	for (size_t i = 0; i < now.tree.n; i++) {
		const struct tree_file *f = &now.tree.v[i];
		struct span path = span_of(f->path);

		if (!has_file(&sure, f) || (differ && !has_file(&judged, f)) ||
		    has_lines_since(&now, i, item->from))
			table_add(&out->files, path);
		if (table_get(&out->files, path))
			out->size += tree_has_content(f) ? f->size : 0;
		else if (table_get(&tests, path))
			strings_add(&out->tests, f->path);
	}
	table_release(&tests, NULL);
	version_files_release(&judged);
	version_files_release(&sure);
	version_files_release(&now);
}

/* Adds the worst findings of the item at a path. False if some are left out. */
static bool encode_findings(json_object *list, const struct findings *f,
			    const char *path)
{
	size_t count = 0;

	/* The levels in order, and then what is acknowledged. */
	for (int rank = 0; rank <= LEVELS; rank++)
		EACH (it, f->list)
			if (!it->quiet &&
			    (it->acknowledgement ? LEVELS : (int)it->level) ==
				    rank &&
			    str_eq(it->skill->path, path) &&
			    count++ < FINDINGS_MAX)
				cached_finding_encode(json_add_object(list),
						      it);
	return count <= FINDINGS_MAX;
}

static void add_path(json_object *list, struct table *listed, const char *path)
{
	if (table_add(listed, span_of(path)))
		json_add(list, json_escaped(span_of(path)));
}

/* A result's "partial" differs each time, so that the notice tells it anew. */
static void set_partial(json_object *result, const struct judging_round *r)
{
	json_set_int(result, "unexamined", 1);
	json_set_int(result, "partial", r->cache.head.seq);
}

/*
 * Encodes the findings of the item at a path, or gives NULL for nothing to
 * keep. "files" is those to judge again whatever changes, since a plugin's old
 * folder may come back into use. "tests" is those whose hits count once another
 * file has them run, and begins with `tests`.
 */
static json_object *encode_result(const struct judging_round *r,
				  const struct findings *f, const char *path,
				  const struct strings *tests,
				  size_t unexamined)
{
	json_object *result = json_object_new_object();
	json_object *file_list = json_set_array(result, "files");
	json_object *test_list = json_set_array(result, "tests");
	struct table files_seen = { 0 }, tests_seen = { 0 };
	bool whole =
		encode_findings(json_set_array(result, "findings"), f, path);

	EACH (test, *tests)
		add_path(test_list, &tests_seen, *test);
	EACH (it, f->list) {
		if (!str_eq(it->skill->path, path))
			continue;
		if (it->excuse == EXCUSE_TEST)
			add_path(test_list, &tests_seen, it->file);
		else if (!it->excuse)
			add_path(file_list, &files_seen, it->file);
	}
	json_set_int(result, "unexamined", (int64_t)unexamined);
	if (f->late || !whole) {
		set_partial(result, r);
	} else if (!files_seen.n && !tests_seen.n && !unexamined) {
		json_object_put(result);
		result = NULL;
	}
	table_release(&files_seen, NULL);
	table_release(&tests_seen, NULL);
	return result;
}

static void end_wait(struct cached_item *item, json_object *result)
{
	json_object_put(item->result);
	*item = (struct cached_item){ .skill = item->skill, .result = result };
}

static void begin_item(const struct judging_round *r, struct findings *f)
{
	EACH (it, f->list)
		finding_release(it);
	f->list.n = 0;
	strings_release(&f->unexamined);
	strings_release(&f->plugin_files);
	f->unexamined = f->plugin_files = (struct strings){ 0 };
	f->late = false;
	f->deadline = r->scope ? r->until : clock_steady() + JUDGING_ITEM_TIME;
}

static void judge_item(struct judging_round *r, struct findings *f,
		       struct cached_item *item, const struct version *latest)
{
	struct file_choice choice = { 0 };
	struct table tests = { 0 };

	choose_files(&choice, r->store, item, latest);
	EACH (path, choice.tests)
		table_add(&tests, span_of(*path));
	if (!r->scope || choice.size <= HURRIED_BYTES_MAX) {
		begin_item(r, f);
		f->files = &choice.files;
		f->tests = &tests;
		findings_add(f, latest);
		f->files = f->tests = NULL;
		if (!r->scope || !f->late)
			end_wait(item,
				 encode_result(r, f, latest->path,
					       &choice.tests, f->unexamined.n));
	}
	table_release(&tests, NULL);
	table_release(&choice.files, NULL);
	strings_release(&choice.tests);
}

/* If this fails, the next update is compared only with the folder. */
static void note_plugin(struct judging_round *r, const struct findings *f,
			const struct version *v)
{
	struct buf ids = { 0 };

	EACH (it, f->list)
		if (str_eq(it->skill->path, v->path))
			buf_addf(&ids, "%s\n", it->id);
	if (plugin_notes_write(
		    r->store,
		    finding_cache_plugin(&r->cache, r->store, v->skill),
		    buf_span(&ids)) < 0)
		error_clear();
	buf_release(&ids);
}

/* All plugins are read at once, so this ends the wait of each that is ready. */
static void judge_plugins(struct judging_round *r, struct findings *f,
			  const struct versions *ready)
{
	begin_item(r, f);
	findings_add_plugins(f, NULL);
	EACH (v, *ready) {
		size_t unexamined = 0;
		json_object *result;

		if (v->skill > 0 || (r->scope && f->late))
			continue;
		EACH (what, f->unexamined)
			unexamined += span_starts(span_of(*what), v->path);
		if (!(result = encode_result(r, f, v->path,
					     &(struct strings){ 0 },
					     unexamined)))
			result = json_object_new_object();
		finding_cache_stamp(result, v->path, &f->plugin_files);
		if (!f->late)
			note_plugin(r, f, v);
		end_wait(finding_cache_get(&r->cache, v->skill), result);
	}
}

/* Nothing is lost if this fails, but the count of an item's deaths. */
static void note_attempt(const struct judging_round *r, int64_t skill)
{
	if (pwrite(r->lock, &skill, sizeof(skill), 0) < 0)
		return;
}

/* An item that is given up keeps its last findings. */
static void count_death(struct judging_round *r)
{
	struct cached_item *item = NULL;
	json_object *result;
	int64_t skill;

	if (pread(r->lock, &skill, sizeof(skill), 0) == sizeof(skill))
		item = finding_cache_get(&r->cache, skill);
	note_attempt(r, 0);
	if (!item || !item->waiting || ++item->deaths < DEATHS_MAX)
		return;
	result = json_is_map(item->result) ? json_object_get(item->result)
					   : json_object_new_object();
	set_partial(result, r);
	json_object_object_del(result, "stamp");
	end_wait(item, result);
}

/* The smallest first, so that one edit does not wait behind a large install. */
static int by_size(const void *pa, const void *pb)
{
	const struct version *a = pa, *b = pb;

	return a->added != b->added ? COMPARE(a->added, b->added)
				    : COMPARE(a->skill, b->skill);
}

/* An item under review waits for its origins, which may excuse a line. */
static void list_ready(struct judging_round *r, struct versions *ready)
{
	struct map in_review = { 0 };

	subjects_in_review(r->store, &in_review);
	EACH (item, r->cache.items) {
		struct version v = { 0 };

		if (!item->waiting ||
		    map_get(&in_review, (uint64_t)item->skill))
			continue;
		if (!finding_cache_version(&r->cache, r->store, item->skill,
					   &v)) {
			end_wait(item, NULL);
		} else if (!r->scope || finding_cache_loads(&r->cache, r->store,
							    r->scope, &v)) {
			PUSH(*ready, v);
			continue;
		}
		version_release(&v);
	}
	SORT(*ready, by_size);
	map_release(&in_review);
}

static void judge_ready(struct judging_round *r, const struct rulebook *book)
{
	struct versions ready = { 0 };
	struct findings f;

	list_ready(r, &ready);
	r->until = clock_steady() + ROUND_TIME;
	findings_init(&f, r->store, book);
	f.rules_dir = r->settings->rules_dir;
	f.excused = true;
	EACH (v, ready) {
		struct cached_item *item =
			finding_cache_get(&r->cache, v->skill);

		if ((r->more = v > ready.v && clock_steady() >= r->until))
			break;
		note_attempt(r, v->skill);
		if (v->skill > 0)
			judge_item(r, &f, item, v);
		else if (item->waiting)
			judge_plugins(r, &f, &ready);
	}
	note_attempt(r, 0);
	findings_release(&f);
	versions_release(&ready);
}

/* A fault in the rules is a result, which every notice tells. */
static void load_rules(struct judging *j, struct judging_round *r)
{
	if (r->cache.fault || str_eq(j->key.s, r->cache.key.s))
		return;
	rulebook_release(&j->book);
	j->key = r->cache.key;
	if (rulebook_load(&j->book, r->settings->rules_dir) < 0) {
		r->cache.fault = error_take_message();
		j->key.s[0] = '\0';
	}
}

static int judge_locked(struct judging *j, struct judging_round *r)
{
	int rc = 0;

	/* A process that was halted has left the number of its item. */
	if (!r->died)
		note_attempt(r, 0);
	finding_cache_read(&r->cache, r->settings, r->store, true);
	if (r->died) {
		count_death(r);
		rc = finding_cache_save(&r->cache, r->settings);
	}
	load_rules(j, r);
	if (rc == 0 && !r->cache.fault)
		judge_ready(r, &j->book);
	if (rc < 0 || store_failed(r->store)) {
		rc = -1;
	} else {
		/* Damage to one item is in its result. */
		error_clear();
		rc = finding_cache_save(&r->cache, r->settings);
	}
	finding_cache_release(&r->cache);
	return rc;
}

/* The store is opened under the lock, so that it is no older than the cache. */
static int run_round(struct judging *j, struct judging_round *r)
{
	char *path = path_join(r->settings->state_dir, LOCK_FILE);
	int rc = 0;

	r->more = false;
	r->lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (r->lock < 0 ||
	    flock(r->lock, LOCK_EX | (r->waits ? 0 : LOCK_NB)) < 0) {
		if (errno != EWOULDBLOCK)
			rc = error_errno("cannot lock '%s'", path);
	} else {
		r->store = store_open_reader(r->settings->state_dir);
		if (!r->store)
			rc = -1;
		else if (!store_exists(r->store))
			rc = error_fault("the store has been removed");
		else
			rc = judge_locked(j, r);
		store_close(r->store);
	}
	file_close(r->lock);
	free(path);
	return rc;
}

json_object *judging_request(const struct settings *settings, bool died)
{
	json_object *o = json_object_new_object();

	json_set_bytes(o, "store", settings->state_dir);
	json_set_bytes(o, "rules", settings->rules_dir);
	json_set_bool(o, "died", died);
	return o;
}

static void answer(void *judging, const struct message *request,
		   struct message *reply)
{
	json_object *o = request->head;
	struct settings settings = { .state_dir = json_bytes(o, "store"),
				     .rules_dir = json_bytes(o, "rules") };
	struct judging_round r = { .settings = &settings,
				   .waits = true,
				   .died = json_true(o, "died") };

	if (run_round(judging, &r) < 0) {
		struct error e = error_take();

		error_encode(reply->head, &e);
		error_release(&e);
	}
	free(settings.state_dir);
	free(settings.rules_dir);
}

int judging_main(void)
{
	struct judging j = { 0 };

	worker_serve(JUDGING_WORKER_NAME, answer, &j);
	rulebook_release(&j.book);
	return 0;
}

int judging_hurry(const struct settings *settings, struct load_scope *scope)
{
	struct judging_round r = { .settings = settings, .scope = scope };
	struct judging j = { 0 };
	int rc = run_round(&j, &r);

	rulebook_release(&j.book);
	return rc;
}

int judging_finish(const struct settings *settings)
{
	struct judging_round r = { .settings = settings };
	struct judging j = { 0 };
	int rc;

	do
		rc = run_round(&j, &r);
	while (rc == 0 && r.more);
	rulebook_release(&j.book);
	return rc;
}
