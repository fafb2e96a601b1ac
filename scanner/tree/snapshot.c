#include "scanner/tree/snapshot.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/file_deps.h"
#include "scanner/base/json.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/tree/git_index.h"
#include "scanner/tree/keep.h"
#include "scanner/tree/listing.h"
#include "scanner/tree/named_files.h"
#include "scanner/tree/target.h"

/* The coarsest timestamps in use, which a quick write may not alter. */
#define STAMP_GRAIN (2 * SECOND)

/* The most names read, and files recorded, in all of a skill's dependencies. */
#define DEPENDENCY_NAMES_MAX 200000
#define DEPENDENCY_FILES_MAX 1000

/* In runtime folders: the size and number of files that are read for keys. */
#define KEY_FILE_MAX 16384
#define KEY_SEARCH_FILES 200

#define OPEN_DIR (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

/* The default class of the files in a folder, and in those below it. */
enum zone { ZONE_CONTENT, ZONE_RUNTIME, ZONE_DEPENDENCIES, ZONE_INTERNALS };

struct folder {
	int fd;
	const char *path; /* within the skill */
	int depth;
	enum zone zone;
};

/* The state of one snapshot_take(). */
struct scan {
	struct snapshot *shot;
	const struct snapshot_options *options;
	const struct ignore *ignore;
	const struct tree *known;
	struct snapshot_extras *extras;
	struct keeper keeper;
	char *path; /* the skill's real path */
	/* The path within the skill of skilltrail's state folder, or NULL. */
	const char *state_dir;
	int fd;
	/* Most skills need neither of these, so each is read on first use. */
	struct named_files named;
	struct git_index index;
	bool have_named, have_index;
	bool opaque; /* the item is one file, and may be settings */
	/* The paths in ignored folders that the skill names. */
	struct strings wanted;
	size_t dependency_names, dependency_files;
};

void snapshot_extras_release(struct snapshot_extras *extras)
{
	strings_release(&extras->runtime);
	strings_release(&extras->followed);
	EACH (u, extras->uncovered)
		free(u->path);
	free(extras->uncovered.v);
	*extras = (struct snapshot_extras){ 0 };
}

static void note_dep(const struct scan *s, const char *below,
		     enum dep_kind kind)
{
	char *path = path_join(s->path, below);

	file_deps_note(path, kind);
	free(path);
}

static void add_followed(struct scan *s, const char *below)
{
	PUSH(s->extras->followed, path_join(s->path, below));
}

static void add_uncovered(struct scan *s, const char *path, const char *reason)
{
	PUSH(s->extras->uncovered, (struct uncovered){ xstrdup(path), reason });
}

static bool holds_file(int dir, const char *name)
{
	struct stat st;

	return fstatat(dir, name, &st, 0) == 0 && S_ISREG(st.st_mode);
}

/* Gives the skill's instruction files, in `dir` and below, to s->named. */
static void read_instructions(struct scan *s, int dir, int depth, size_t *names)
{
	struct listing list;

	listing_read(&list, dir);
	EACH (entry, list) {
		struct buf text = { 0 };
		struct stat st;
		int fd = -1;

		if (++*names > 2 * SNAPSHOT_FILES_MAX &&
		    !str_eq(entry->name, SKILL_FILE))
			continue;
		if (entry->type != DT_DIR) {
			if (strings_match(&s->ignore->instructions,
					  entry->name))
				fd = file_open(dir, entry->name,
					       str_eq(entry->name, SKILL_FILE)
						       ? 0
						       : O_NOFOLLOW,
					       &st);
			if (fd >= 0)
				file_read_fd(fd, &text, SNAPSHOT_FILE_MAX);
			named_files_add(&s->named, buf_span(&text));
		} else if (depth < SNAPSHOT_DEPTH_MAX &&
			   !ignore_folder(s->ignore, entry->name) &&
			   (fd = openat(dir, entry->name, OPEN_DIR)) >= 0 &&
			   !holds_file(fd, SKILL_FILE) &&
			   !holds_file(fd, VENV_FILE)) {
			read_instructions(s, fd, depth + 1, names);
		}
		file_close(fd);
		buf_release(&text);
	}
	listing_release(&list);
}

static const struct named_files *named(struct scan *s)
{
	if (!s->have_named) {
		int dir = openat(s->fd, ".", OPEN_DIR);

		read_instructions(s, dir, 0, &(size_t){ 0 });
		file_close(dir);
		s->have_named = true;
	}
	return &s->named;
}

/* Includes the key, since a file's hash may. A file that is too new gets 0. */
static uint64_t stamp_of(const struct scan *s, uint64_t facts, int64_t written)
{
	const uint64_t both[] = { facts,
				  (uint64_t)digest_short(&s->keeper.key) };

	return clock_now() - written > STAMP_GRAIN ? hash_bytes(KEY(both)) : 0;
}

static void set_stat_fields(const struct scan *s, struct tree_file *f,
			    const struct stat *st)
{
	const int64_t facts[] = { (int64_t)st->st_ino, st->st_size,
				  st->st_mtim.tv_sec,  st->st_mtim.tv_nsec,
				  st->st_ctim.tv_sec,  st->st_ctim.tv_nsec };

	f->mode = st->st_mode & 07777;
	f->written = MAX(f->written, clock_ms(st->st_ctim));
	f->stamp = stamp_of(s, hash_bytes(KEY(facts)), f->written);
}

static bool may_be_run(struct scan *s, const struct tree_file *f,
		       struct span content)
{
	return (f->mode & 0111 && span_starts(content, "#!")) ||
	       named_files_runs(named(s), path_base(f->path));
}

static int read_content(struct scan *s, struct tree_file *f, int fd,
			const struct stat *st)
{
	const char *name = path_base(f->path);
	enum credential_match match;
	struct buf content = { 0 };
	int rc;

	if ((size_t)st->st_size > SNAPSHOT_FILE_MAX) {
		f->type = TREE_LARGE;
		f->size = st->st_size;
		rc = digest_fd(fd, &f->unkeyed_hash);
		f->hash = f->unkeyed_hash;
		if (ignore_credential(s->ignore, name, span_of("")))
			keep_hash_only(&s->keeper, f);
		return rc;
	}
	rc = file_read_fd(fd, &content, SNAPSHOT_FILE_MAX);
	if (rc == 0) {
		f->size = (int64_t)content.n;
		f->unkeyed_hash = digest_of(buf_span(&content));
		match = ignore_credential(s->ignore, name, buf_span(&content));
		if (s->opaque)
			keep_hash_only(&s->keeper, f);
		else if (match)
			keep_credential(&s->keeper, f, buf_span(&content),
					match,
					may_be_run(s, f, buf_span(&content)));
		else if (s->options->kind == KIND_SUBAGENT)
			keep_subagent(&s->keeper, f, buf_span(&content));
		else
			keep_whole(&s->keeper, f, buf_span(&content));
	}
	buf_release(&content);
	return rc;
}

/* The file in the known tree, if its stamp says that it has not changed. */
static const struct tree_file *unchanged_file(const struct scan *s,
					      const struct tree_file *f)
{
	const struct tree_file *known = tree_find(s->known, f->path);

	return known && f->stamp && known->stamp == f->stamp &&
			       str_eq(known->link, f->link)
		       ? known
		       : NULL;
}

static int read_file(struct scan *s, struct tree_file *f, int dir,
		     const char *name)
{
	const struct tree_file *known = unchanged_file(s, f);
	struct stat st;
	int fd, rc;

	/* A credential is read anyway: other files decide whether it is run. */
	if (known && known->type != TREE_UNREAD && !tree_is_credential(known) &&
	    !ignore_credential_name(s->ignore, name)) {
		f->type = known->type;
		f->size = known->size;
		f->hash = f->unkeyed_hash = known->hash;
		return 0;
	}
	fd = file_open(dir, name, f->link ? 0 : O_NOFOLLOW, &st);
	rc = fd < 0 ? -1 : read_content(s, f, fd, &st);
	/* Stat again, so that a write during the read shows as a recent one. */
	if (rc == 0 && fstat(fd, &st) == 0)
		set_stat_fields(s, f, &st);
	file_close(fd);
	return rc;
}

/* Is a path within the skill in a folder whose files are left out? */
static bool in_ignored_folder(const struct scan *s, const char *below)
{
	struct span rest = span_of(below), part;
	bool result = false;

	while (!result && span_cut(&rest, '/', &part)) {
		char *name = span_dup(part);
		char *marker = xformat("%.*s/" VENV_FILE,
				       (int)(part.p + part.n - below), below);

		result = ignore_folder(s->ignore, name) ||
			 holds_file(s->fd, marker);
		free(marker);
		free(name);
	}
	return result;
}

/* A recorded file needs no second hash, and runtime data must have none. */
static bool needs_hash(struct scan *s, const struct tree_file *f,
		       const char *real)
{
	const char *below = path_below(real, s->path), *name = path_base(real);
	struct stat st;

	if (below ? ignore_runtime_path(s->ignore, s->path, below) ||
			    ignore_file(s->ignore, name)
		  : ignore_runtime(s->ignore, name, false) ||
			    (!target_is_off_limits(s->ignore, real) &&
			     ignore_database(s->ignore, AT_FDCWD, real))) {
		if (named_files_runs(named(s), path_base(f->path)))
			return true;
		if (file_stat(real, &st) == 0 && S_ISREG(st.st_mode) &&
		    !(st.st_mode & 0111)) {
			add_uncovered(s, f->path, "it leads to runtime data");
			return false;
		}
	}
	return !below || in_ignored_folder(s, below);
}

/* Sets a link's hash to that of the file or folder that it leads to. */
static void read_target(struct scan *s, struct tree_file *f)
{
	char *link = path_join(s->path, f->path),
	     *real = path_real_dangling(link);
	const struct tree_file *known;
	struct link_target t = { 0 };

	if (path_below(s->path, real) && !str_eq(s->path, real)) {
		t.problem = "it leads to a folder that holds the skill";
	} else if (needs_hash(s, f, real)) {
		target_list(&t, s->ignore, real);
		if (!t.problem)
			add_followed(s, f->path);
	}
	for (size_t i = 1; i < t.parts.n && !t.problem; i++)
		strings_add(&s->extras->followed, t.parts.v[i].path);
	if (!t.problem)
		f->written = MAX(f->written, t.written);
	f->stamp = t.problem ? 0 : stamp_of(s, t.stamp, f->written);
	known = unchanged_file(s, f);
	f->hash = known ? known->hash
			: target_hash(&t, s->ignore, &s->keeper.key,
				      ignore_credential_name(
					      s->ignore, path_base(f->path)));
	if (t.problem) {
		f->stamp = 0;
		add_uncovered(s, f->path, t.problem);
	}
	target_release(&t);
	free(real);
	free(link);
}

/* A link is stored as a link, except SKILL.md, which harnesses read through. */
static int add_file(struct scan *s, int dir, const char *name, const char *path,
		    bool excepted)
{
	struct tree_file f = { .type = TREE_UNREAD, .ignored_name = excepted };
	bool is_main = str_eq(path, SKILL_FILE);
	struct snapshot *shot = s->shot;
	struct stat st;
	int rc = 0;

	note_dep(s, path, DEPENDS_ON_NAME);
	note_dep(s, path, DEPENDS_ON_CONTENT);
	if (fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		return -1;
	f.path = xstrdup(path);
	set_stat_fields(s, &f, &st);
	if (S_ISLNK(st.st_mode) && (f.link = file_link(dir, name))) {
		f.type = TREE_LINK;
		if (!is_main)
			read_target(s, &f);
		else if ((rc = fstatat(dir, name, &st, 0)) == 0)
			set_stat_fields(s, &f, &st);
	}
	if (rc == 0 && (is_main || S_ISREG(st.st_mode))) {
		/* Package managers link files from a cache, and never edit. */
		shot->hard_linked |= st.st_nlink > 1 && !excepted;
		rc = read_file(s, &f, dir, name);
	}
	if (rc < 0) {
		f.type = TREE_UNREAD;
		shot->partial = true;
	}
	shot->file_written = MAX(shot->file_written, f.written);
	PUSH(shot->tree, f);
	return rc;
}

static bool is_executable(const struct stat *st)
{
	return S_ISREG(st->st_mode) && st->st_mode & 0111;
}

/* Is a file with an ignored or temporary name to be left out of the tree? */
static bool stays_ignored(struct scan *s, int dir, const char *name,
			  const char *path, const struct stat *st)
{
	int64_t lifetime = ignore_lifetime(s->ignore, name), born, end;
	struct statx x;

	if (is_executable(st) && !str_eq(name, OUR_TEMP_FILE))
		return false;
	if (lifetime == NEVER)
		return !named_files_runs(named(s), name);
	/* The birth time, so that writing to a file does not make it young. */
	born = MIN(clock_ms(st->st_mtim), clock_ms(st->st_ctim));
	if (statx(dir, name, AT_SYMLINK_NOFOLLOW, STATX_BTIME, &x) == 0 &&
	    x.stx_mask & STATX_BTIME)
		born = MIN(born, (x.stx_btime.tv_sec + 1) * SECOND);
	end = born + lifetime;
	if (end <= clock_now() || tree_find(s->known, path) ||
	    named_files_has(named(s), name))
		return false;
	if (!s->extras->expires || end < s->extras->expires)
		s->extras->expires = end;
	return true;
}

/* Is a file that is named like runtime data really that? If so, lists it. */
static bool stays_runtime(struct scan *s, int dir, const char *name,
			  const char *path, const struct stat *st)
{
	if (is_executable(st) || named_files_runs(named(s), name))
		return false;
	/*
	 * A cache may be huge and a log may quote a key, so few files are read
	 * here. runtime_save() checks the rest, and copies no credential.
	 */
	if ((ignore_credential_name(s->ignore, name) ||
	     (!ignore_runtime(s->ignore, name, false) &&
	      st->st_size <= KEY_FILE_MAX &&
	      s->extras->runtime.n < KEY_SEARCH_FILES)) &&
	    ignore_credential_file(s->ignore, dir, name, false))
		return false;
	if (!s->have_index) {
		git_index_read(&s->index, s->path);
		if (s->index.file)
			strings_add(&s->extras->followed, s->index.file);
		s->have_index = true;
	}
	if (git_index_tracks(&s->index, path))
		return false;
	if (S_ISREG(st->st_mode))
		strings_add(&s->extras->runtime, path);
	return true;
}

/* Is the path a file that the skill names, or a folder above such a file? */
static bool is_wanted(const struct scan *s, const char *path)
{
	EACH (wanted, s->wanted)
		if (path_below(*wanted, path))
			return true;
	return false;
}

/* Does the skill run a file of this name, and name a folder above it? */
static bool is_run_below_wanted(struct scan *s, const char *path)
{
	if (named_files_runs(named(s), path_base(path)))
		EACH (wanted, s->wanted)
			if (path_below(path, *wanted))
				return true;
	return false;
}

/* Interpreters find a script that is named without its extension. */
static bool is_named_dependency(struct scan *s, const char *path)
{
	const char *dot = strrchr(path_base(path), '.');
	char *stem;
	bool result;

	if (!s->wanted.n)
		return false;
	if (is_wanted(s, path) || is_run_below_wanted(s, path))
		return true;
	if (!dot || !span_in(span_of(dot), ".js .cjs .mjs .ts .py .rb"))
		return false;
	stem = span_dup((struct span){ path, (size_t)(dot - path) });
	result = strings_has(&s->wanted, stem) || is_run_below_wanted(s, stem);
	free(stem);
	return result;
}

static bool stays_dependency(struct scan *s, const struct folder *in,
			     const char *name, const char *path)
{
	struct stat st;

	if (in->zone != ZONE_DEPENDENCIES)
		return !is_wanted(s, path);
	if (is_named_dependency(s, path))
		return !is_wanted(s, path) &&
		       ++s->dependency_files > DEPENDENCY_FILES_MAX;
	return fstatat(in->fd, name, &st, AT_SYMLINK_NOFOLLOW) < 0 ||
	       !is_executable(&st) || str_eq(name, OUR_TEMP_FILE) ||
	       strings_match(&s->ignore->libraries, name) ||
	       ++s->dependency_files > DEPENDENCY_FILES_MAX;
}

static void consider_file(struct scan *s, const struct folder *in,
			  const char *name, const char *path)
{
	bool ignored =
		in->zone >= ZONE_DEPENDENCIES || ignore_file(s->ignore, name);
	bool runtime = !ignored && (ignore_runtime(s->ignore, name,
						   in->zone == ZONE_RUNTIME) ||
				    ignore_database(s->ignore, in->fd, name));
	struct stat st;

	if (in->zone >= ZONE_DEPENDENCIES) {
		if (stays_dependency(s, in, name, path))
			return;
	} else if (ignored || runtime) {
		note_dep(s, path, DEPENDS_ON_NAME);
		if (fstatat(in->fd, name, &st, AT_SYMLINK_NOFOLLOW) < 0 ||
		    (ignored ? stays_ignored : stays_runtime)(s, in->fd, name,
							      path, &st))
			return;
	}
	if (ignored || runtime)
		add_followed(s, path);
	if (s->shot->tree.n >= SNAPSHOT_FILES_MAX)
		s->shot->partial = true;
	else if (add_file(s, in->fd, name, path, ignored) < 0)
		s->shot->partial |= errno != ENOENT;
}

/* Adds to `wanted` the files that an interpreter starts with in this folder. */
static void want_entry_points(struct scan *s, const char *path)
{
	char *manifest = path_join(path, "package.json");
	struct buf text = { 0 };
	struct stat st;
	int fd = file_open(s->fd, manifest, O_NOFOLLOW, &st);
	json_object *package;
	const char *entry;

	if (fd >= 0)
		file_read_fd(fd, &text, MIB);
	package = json_parse(buf_span(&text), NULL);
	entry = json_str(package, "main");
	if (entry && span_starts(span_of(entry), "./"))
		entry += 2;
	PUSH(s->wanted, manifest);
	PUSH(s->wanted, path_join(path, entry ? entry : "index"));
	PUSH(s->wanted, path_join(path, "__main__.py"));
	json_object_put(package);
	file_close(fd);
	buf_release(&text);
}

/* Adds to `wanted` a path within the ignored folder `top`. */
static void want(struct scan *s, const struct folder *top, struct span below)
{
	struct stat st;
	char *path;

	while (span_ends(below, "/"))
		below.n--;
	if (!below.n || span_has(below, "..") ||
	    s->wanted.n >= DEPENDENCY_FILES_MAX)
		return;
	path = xformat("%s/%.*s", top->path, (int)below.n, below.p);
	PUSH(s->wanted, path);
	add_followed(s, path);
	if (top->zone == ZONE_DEPENDENCIES &&
	    fstatat(s->fd, path, &st, AT_SYMLINK_NOFOLLOW) == 0 &&
	    S_ISDIR(st.st_mode))
		want_entry_points(s, path);
}

/* Adds to `wanted` the paths into `top` that the skill's text names. */
static void want_named(struct scan *s, const struct folder *top)
{
	char *part = xformat("/%s/", path_base(top->path));
	/* As in "cd node_modules; node kit/run.js". */
	bool entered = top->zone == ZONE_DEPENDENCIES &&
		       named_files_has(named(s), path_base(top->path));

	EACH (word, named(s)->paths) {
		char *rooted = xformat("/%s", *word);
		struct span path = span_of(rooted);
		size_t at = span_find(path, part);
		bool run = named_files_runs(&s->named, path_base(*word));

		if (at < path.n && (run || top->zone != ZONE_INTERNALS))
			want(s, top, span_skip(path, at + strlen(part)));
		else if (entered && run && **word != '/' &&
			 holds_file(top->fd, *word))
			want(s, top,
			     span_skip(path, span_starts(path, "/./") ? 3 : 1));
		free(rooted);
	}
	free(part);
}

static enum zone zone_of(const struct scan *s, const struct folder *parent,
			 int dir, const char *name)
{
	if (parent->zone == ZONE_INTERNALS ||
	    strings_match(&s->ignore->internals, name))
		return ZONE_INTERNALS;
	if (parent->zone == ZONE_DEPENDENCIES ||
	    ignore_folder(s->ignore, name) || holds_file(dir, VENV_FILE))
		return ZONE_DEPENDENCIES;
	return strings_match(&s->ignore->runtime_folders, name) ? ZONE_RUNTIME
								: parent->zone;
}

static void add_entries(struct scan *s, const struct folder *in);

static void add_folder(struct scan *s, const struct folder *parent,
		       const char *name, const char *path)
{
	struct folder in = { .fd = openat(parent->fd, name, OPEN_DIR),
			     .path = path,
			     .depth = parent->depth + 1 };
	int error = in.fd < 0 ? errno : 0;
	bool ignored;

	in.zone = zone_of(s, parent, in.fd, name);
	ignored = in.zone >= ZONE_DEPENDENCIES;
	if (!ignored)
		note_dep(s, path, DEPENDS_ON_CONTENT);
	else if (parent->zone < ZONE_DEPENDENCIES)
		want_named(s, &in);
	s->extras->dependencies |= in.zone == ZONE_DEPENDENCIES;
	if (error || in.depth > SNAPSHOT_DEPTH_MAX)
		s->shot->partial |= !ignored && error != ENOENT;
	else if (!str_eq(path, s->state_dir) &&
		 (ignored || !holds_file(in.fd, SKILL_FILE)) &&
		 (is_wanted(s, path) || !ignored ||
		  (in.zone == ZONE_DEPENDENCIES &&
		   s->dependency_names <= DEPENDENCY_NAMES_MAX)))
		add_entries(s, &in);
	file_close(in.fd);
}

static void add_entries(struct scan *s, const struct folder *in)
{
	struct snapshot *shot = s->shot;
	size_t files = shot->tree.n, runtime = s->extras->runtime.n;
	bool ignored = in->zone >= ZONE_DEPENDENCIES;
	struct listing list;
	struct stat st;
	int64_t changed;

	shot->partial |= listing_read(&list, in->fd) < 0;
	s->dependency_names += ignored ? list.n : 0;
	EACH (entry, list) {
		char *path;

		if (!in->depth && str_eq(entry->name, SKILL_FILE))
			continue;
		if (shot->partial && shot->tree.n >= SNAPSHOT_FILES_MAX)
			break;
		path = path_join(in->path, entry->name);
		if (entry->type == DT_DIR)
			add_folder(s, in, entry->name, path);
		else
			consider_file(s, in, entry->name, path);
		free(path);
	}
	listing_release(&list);
	if (fstat(in->fd, &st) < 0)
		return;
	changed = clock_ms(st.st_ctim);
	if (!ignored)
		shot->folder_written = MAX(shot->folder_written, changed);
	if (in->zone == ZONE_CONTENT && runtime == s->extras->runtime.n)
		shot->folder_edited = MAX(shot->folder_edited, changed);
	if (in->depth && shot->tree.n == files)
		return;
	tree_add_folder(
		&shot->tree,
		&(struct tree_folder){
			.path = (char *)(in->depth ? in->path : "."),
			.mode = st.st_mode & 07777,
			.ignored = ignored,
			.metadata_changed = changed != clock_ms(st.st_mtim)
						    ? changed
						    : 0 });
}

static int take_folder(struct scan *s)
{
	s->fd = open(s->path, OPEN_DIR);
	if (s->fd < 0 || add_file(s, s->fd, SKILL_FILE, SKILL_FILE, false) < 0)
		return -1;
	s->state_dir = s->ignore->state_dir
			       ? path_below(s->ignore->state_dir, s->path)
			       : NULL;
	add_entries(s, &(struct folder){ .fd = s->fd, .path = "" });
	tree_sort(&s->shot->tree);
	strings_sort(&s->extras->runtime);
	return 0;
}

/* Reads nothing else of the folder, which may be a whole project. */
static int take_file(struct scan *s, const char *name)
{
	enum item_kind kind = s->options->kind;
	struct stat st;

	path_up(s->path);
	s->have_named = true;
	/* Some harnesses write their commands and subagents in TOML. */
	s->opaque = !ignore_prose(s->ignore, name) &&
		    !((kind == KIND_COMMAND || kind == KIND_SUBAGENT) &&
		      span_ends(span_of(name), ".toml"));
	s->fd = open(s->path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (s->fd < 0 || fstatat(s->fd, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		return -1;
	if (!S_ISREG(st.st_mode) || (size_t)st.st_size > SNAPSHOT_FILE_MAX) {
		errno = S_ISREG(st.st_mode) ? EFBIG : ENOENT;
		return -1;
	}
	if (s->opaque)
		add_uncovered(s, "",
			      "it is not prose and may hold secrets, so only a "
			      "keyed hash is kept");
	return add_file(s, s->fd, name, name, false);
}

int snapshot_take(struct snapshot *shot, const struct snapshot_options *options,
		  const char *path)
{
	const struct tree no_files = { 0 };
	struct snapshot_extras unasked = { 0 };
	struct scan s = {
		.shot = shot,
		.options = options,
		.keeper.options = options,
		.ignore = options->ignore,
		.known = options->known ? options->known : &no_files,
		.extras = options->extras ? options->extras : &unasked,
		.path = path[0] == '/' ? path_real_dir(path) : xstrdup(path)
	};
	int rc, error;

	*shot = (struct snapshot){ 0 };
	if (options->key)
		s.keeper.key = *options->key;
	note_dep(&s, "", DEPENDS_ON_CONTENT);
	rc = options->kind == KIND_SKILL ? take_folder(&s)
					 : take_file(&s, path_base(path));
	error = errno;
	if (s.dependency_names > DEPENDENCY_NAMES_MAX ||
	    s.dependency_files > DEPENDENCY_FILES_MAX)
		add_uncovered(
			&s, "",
			"its dependencies have over 200,000 files or 1,000 "
			"executables");
	file_close(s.fd);
	named_files_release(&s.named);
	git_index_release(&s.index);
	strings_release(&s.wanted);
	snapshot_extras_release(&unasked);
	free(s.path);
	errno = error;
	return rc;
}
