#include "agent/store/version.h"

#include "agent/store/blob.h"
#include "agent/store/overlay.h"
#include "agent/store/sql.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"

#define VERSIONS "WHERE type = 'version' "

static const char *const change_names[CHANGES] = {
	"found", "created", "modified", "moved", "removed",
};

int64_t version_last_with_files(const struct version *v)
{
	return v->change == CHANGE_REMOVED ? v->previous : v->number;
}

const char *version_main(const struct version *v)
{
	return v->kind == KIND_SKILL ? SKILL_FILE : path_base(v->path);
}

char *version_folder(const struct version *v)
{
	char *folder = xstrdup(v->path);

	if (v->kind != KIND_SKILL)
		path_up(folder);
	return folder;
}

char *version_file_path(const struct version *v, const char *file)
{
	return v->kind == KIND_SKILL ? path_join(v->path, file)
				     : xstrdup(v->path);
}

char *version_main_path(const struct version *v)
{
	return version_file_path(v, version_main(v));
}

const char *version_change_name(const struct version *v)
{
	if (v->checkout)
		return v->change == CHANGE_REMOVED ? "put-away" : "checked-out";
	if (v->change == CHANGE_CREATED && v->basis.skill)
		return change_names[CHANGE_MODIFIED];
	return change_names[v->change];
}

static const char *const fs_action_names[FS_ACTION_NONE] = {
	"mode", "remove", "mkdir", "rename", "write",
};

void process_release(struct process *p)
{
	free(p->name);
	free(p->program);
	EACH (session, p->sessions)
		writer_release(session);
	free(p->sessions.v);
	free(p->files.v);
	*p = (struct process){ 0 };
}

const struct process *processes_main(const struct processes *list)
{
	const struct process *best = NULL;

	EACH (p, *list)
		if (!best || p->fs_action >= best->fs_action)
			best = p;
	return best;
}

static json_object *process_describe(const struct process *p)
{
	json_object *o = json_object_new_object(), *sessions;

	json_set_int(o, "pid", p->pid);
	json_set(o, "uid", p->name ? json_object_new_int64(p->uid) : NULL);
	json_set_str(o, "name", p->name);
	json_set_str(o, "program", p->program);
	json_set_str(o, "action", fs_action_names[p->fs_action]);
	sessions = json_set_array(o, "sessions");
	EACH (session, p->sessions) {
		json_object *item = json_add_object(sessions);

		json_set_str(item, "harness", session->harness);
		json_set_str(item, "session", session->session);
	}
	return o;
}

static void processes_encode(const struct processes *list, json_object *body)
{
	json_object *all;

	if (!list->n)
		return;
	all = json_set_array(body, "processes");
	EACH (p, *list) {
		json_object *o = json_add(all, process_describe(p)), *files;

		if (p->all_files)
			continue;
		files = json_set_array(o, "files");
		EACH (file, p->files)
			json_add(files, json_object_new_int64((int64_t)*file));
	}
	if (list->unlisted)
		json_set_int(body, "more_processes", list->unlisted);
}

static struct process process_decode(json_object *o)
{
	struct process p = { .pid = json_int(o, "pid"),
			     .uid = json_int(o, "uid"),
			     .all_files = !json_get(o, "files") };

	str_set(&p.name, json_str(o, "name"));
	str_set(&p.program, json_str(o, "program"));
	for (enum fs_action i = 0; i < FS_ACTION_NONE; i++)
		if (json_is(o, "action", fs_action_names[i]))
			p.fs_action = i;
	JSON_EACH (it, json_get(o, "sessions")) {
		char *harness = span_dup(json_text(it.v, "harness"));
		char *session = span_dup(json_text(it.v, "session"));

		PUSH(p.sessions,
		     (struct writer){ .harness = harness, .session = session });
	}
	JSON_EACH (file, json_get(o, "files"))
		PUSH(p.files, (size_t)json_int(file.v, ""));
	return p;
}

void version_release(struct version *v)
{
	free(v->name);
	free(v->path);
	free(v->root);
	free(v->logical_path);
	free(v->declared);
	free(v->inode);
	free(v->work_tree);
	free(v->git_dir);
	strings_release(&v->files);
	EACH (p, v->processes)
		process_release(p);
	free(v->processes.v);
	*v = (struct version){ 0 };
}

void versions_release(struct versions *list)
{
	EACH (v, *list)
		version_release(v);
	free(list->v);
	*list = (struct versions){ 0 };
}

bool version_precedes(const struct version *a, const struct version *b)
{
	return a->written != b->written ? a->written < b->written
					: a->seq < b->seq;
}

static json_object *encode(const struct version *v)
{
	json_object *body = json_object_new_object();

	json_set_str(body, "change", change_names[v->change]);
	if (v->kind != KIND_SKILL)
		json_set_str(body, "kind", item_kind_name(v->kind));
	json_set_digest(body, "tree", &v->tree);
	json_set_digest(body, "lines", &v->lines);
	/* Worktrees come and go all day, so their entries are kept short. */
	if (v->changed || !v->checkout) {
		json_set_int(body, "added", v->added);
		json_set_int(body, "removed", v->removed);
		json_set_int(body, "changed", v->changed);
		json_set_strings(body, "files", &v->files);
	}
	json_set_int(body, "since", v->since);
	json_set_int(body, "written", v->written);
	json_set_str(body, "root", v->root);
	if (!str_eq(v->logical_path, v->path))
		json_set_str(body, "route", v->logical_path);
	if (v->declared && !str_eq(v->declared, v->name))
		json_set_str(body, "declared", v->declared);
	if (v->inode)
		json_set_str(body, "inode", v->inode);
	if (v->previous != v->number - 1)
		json_set_int(body, "previous", v->previous);
	if (v->checkout)
		json_set_bool(body, "checkout", true);
	if (v->basis.skill) {
		json_object *basis = json_set_object(body, "basis");

		json_set_int(basis, "skill", v->basis.skill);
		json_set_int(basis, "version", v->basis.version);
	}
	if (v->work_tree)
		json_set_str(body, "work_tree", v->work_tree);
	if (v->git_dir)
		json_set_str(body, "git_dir", v->git_dir);
	if (v->partial)
		json_set_bool(body, "partial", true);
	limits_encode(body, v->limits);
	processes_encode(&v->processes, body);
	if (v->operation)
		json_set_int(body, "operation", v->operation);
	return body;
}

void version_describe_name(json_object *o, const struct version *v)
{
	json_set_str(o, "skill", v->name);
	json_set_str(o, "kind", item_kind_name(v->kind));
	json_set_str(o, "path", v->path);
	json_set_int(o, "version", v->number);
}

void version_describe_writer(json_object *o, const struct version *v,
			     const struct writer *w)
{
	const struct process *main_process = processes_main(&v->processes);
	json_object *writer = json_set_object(o, "writer");
	json_object *list = json_set_array(o, "processes");

	writer_encode(writer, w);
	json_set(writer, "process",
		 main_process ? process_describe(main_process) : NULL);
	EACH (p, v->processes)
		json_add(list, process_describe(p));
}

/* The entry borrows from the version and from `body`. */
static struct entry entry_of(const struct version *v, json_object *body)
{
	return (struct entry){ .seq = v->seq,
			       .type = span_of(ENTRY_VERSION),
			       .skill = v->skill,
			       .version = v->number,
			       .name = span_of(v->name),
			       .path = span_of(v->path),
			       .body = json_dump(body) };
}

int64_t skill_last(struct store *s)
{
	return sql_int(s, "SELECT max(skill) FROM entry " VERSIONS, NONE);
}

void version_append(struct store *s, struct version *v)
{
	json_object *body = encode(v);
	struct entry e;

	if (!v->skill)
		v->skill = skill_last(s) + 1;
	e = entry_of(v, body);
	chain_append(s, &e);
	v->seq = e.seq;
	v->time = e.time;
	json_object_put(body);
}

/* CHANGE_REMOVED for a name that is not known. */
static enum version_change change_named(struct span name)
{
	enum version_change change = 0;

	while (change < CHANGE_REMOVED && !span_is(name, change_names[change]))
		change++;
	return change;
}

static enum item_kind kind_named(const char *name)
{
	enum item_kind kind = item_kind_named(name);

	return kind < KINDS ? kind : KIND_SKILL;
}

bool version_from_entry(struct version *v, const struct entry *e)
{
	json_object *body;
	bool ok;

	*v = (struct version){ .seq = e->seq,
			       .time = e->time,
			       .skill = e->skill,
			       .number = e->version };
	if (!span_is(e->type, ENTRY_VERSION))
		return false;
	body = json_parse(e->body, NULL);
	v->kind = kind_named(json_str(body, "kind"));
	v->name = span_dup(e->name);
	v->path = span_dup(e->path);
	v->root = span_dup(json_text(body, "root"));
	str_set(&v->logical_path, json_str(body, "route"));
	if (!v->logical_path)
		v->logical_path = xstrdup(v->path);
	str_set(&v->declared, json_str(body, "declared"));
	str_set(&v->inode, json_str(body, "inode"));
	str_set(&v->work_tree, json_str(body, "work_tree"));
	str_set(&v->git_dir, json_str(body, "git_dir"));
	v->previous = json_get(body, "previous") ? json_int(body, "previous")
						 : v->number - 1;
	v->checkout = json_true(body, "checkout");
	v->basis = (struct version_id){ json_int(body, "basis.skill"),
					json_int(body, "basis.version") };
	v->since = json_int(body, "since");
	v->written = json_int(body, "written");
	v->added = json_int(body, "added");
	v->removed = json_int(body, "removed");
	v->changed = json_int(body, "changed");
	v->operation = json_int(body, "operation");
	v->partial = json_true(body, "partial");
	v->limits = limits_decode(body);
	JSON_EACH (file, json_get(body, "files"))
		PUSH(v->files, span_dup(json_text(file.v, "")));
	JSON_EACH (item, json_get(body, "processes"))
		PUSH(v->processes, process_decode(item.v));
	v->processes.unlisted = json_int(body, "more_processes");
	v->change = change_named(json_text(body, "change"));
	ok = json_is(body, "change", change_names[v->change]) &&
	     digest_from_hex(json_text(body, "tree"), &v->tree) &&
	     digest_from_hex(json_text(body, "lines"), &v->lines);
	json_object_put(body);
	return ok;
}

static bool take_version(void *v, const struct entry *e)
{
	if (!version_from_entry(v, e))
		log_note("entry %lld is damaged; run 'skilltrail verify'",
			 (long long)e->seq);
	return false;
}

static bool add_version(void *list, const struct entry *e)
{
	struct version v;

	take_version(&v, e);
	PUSH(*(struct versions *)list, v);
	return true;
}

/* Reads the first version that an SQL clause selects, as for chain_select(). */
#define read_version(s, v, ...) \
	read_first(s, sql_query(s, ENTRY_SELECT __VA_ARGS__), v)

static bool read_first(struct store *s, sqlite3_stmt *q, struct version *v)
{
	*v = (struct version){ 0 };
	chain_rows(s, q, take_version, v);
	return v->name;
}

bool version_get(struct store *s, int64_t skill, int64_t number,
		 struct version *v)
{
	const struct overlay *o = s->overlay;

	if (o && o->version.skill == skill && o->version.number == number) {
		/* Copy it by way of the entry that it would have. */
		json_object *body = encode(&o->version);
		struct entry e = entry_of(&o->version, body);
		bool ok = version_from_entry(v, &e);

		json_object_put(body);
		return ok;
	}
	return read_version(s, v,
			    VERSIONS "AND skill = ? AND version = ? LIMIT 1",
			    INT(skill), INT(number));
}

bool version_latest(struct store *s, int64_t skill, struct version *v)
{
	return read_version(
		s, v, VERSIONS "AND skill = ? ORDER BY version DESC LIMIT 1",
		INT(skill));
}

bool version_at_seq(struct store *s, int64_t seq, struct version *v)
{
	return read_version(s, v, VERSIONS "AND seq = ?", INT(seq));
}

bool version_previous(struct store *s, const struct version *of,
		      struct version *v)
{
	return version_get(s, of->skill, of->previous, v);
}

bool version_next(struct store *s, const struct version *of, struct version *v)
{
	return read_version(s, v,
			    VERSIONS "AND skill = ? AND version > ? "
				     "ORDER BY version LIMIT 1",
			    INT(of->skill), INT(of->number));
}

bool version_parent(struct store *s, const struct version *of,
		    struct version *v)
{
	if (of->basis.skill && of->change <= CHANGE_CREATED)
		return version_get(s, of->basis.skill, of->basis.version, v);
	return version_previous(s, of, v);
}

int64_t version_floor(struct store *s, int64_t skill, int64_t number)
{
	return sql_int(s,
		       "SELECT max(version) FROM entry " VERSIONS
		       "AND skill = ? AND version <= ?",
		       INT(skill), INT(number));
}

bool version_last_by_operation(struct store *s, int64_t skill,
			       struct version *v)
{
	return read_version(s, v,
			    VERSIONS "AND skill = ? AND json_valid(body) AND "
				     "json_extract(body, '$.operation') "
				     "ORDER BY version DESC LIMIT 1",
			    INT(skill));
}

bool version_at_path(struct store *s, const char *path, struct version *v)
{
	return read_version(s, v,
			    "INDEXED BY entry_path WHERE type = 'version' "
			    "AND path = ? ORDER BY seq DESC LIMIT 1",
			    TEXT(path));
}

bool version_at_time(struct store *s, int64_t skill, int64_t time,
		     struct version *v)
{
	return read_version(s, v,
			    VERSIONS "AND skill = ? AND json_valid(body) AND "
				     "json_extract(body, '$.written') <= ? "
				     "ORDER BY version DESC LIMIT 1",
			    INT(skill), INT(time)) ||
	       version_next(s, &(struct version){ .skill = skill }, v);
}

bool version_live_at(struct store *s, int64_t skill, int64_t time,
		     struct version *v)
{
	int64_t number;

	if (!version_at_time(s, skill, time, v))
		return false;
	if (v->change != CHANGE_REMOVED)
		return true;
	number = v->previous;
	version_release(v);
	return version_get(s, skill, number, v);
}

int64_t version_with_tree(struct store *s, int64_t skill,
			  const struct digest *tree)
{
	struct digest_text hex = digest_hex(tree);

	return sql_int(
		s,
		"SELECT max(version) FROM entry WHERE type = 'version' AND "
		"skill = ?1 AND substr(body, instr(body, '\"tree\":') + 8, 8) "
		"= substr(?2, 1, 8) AND instr(body, ?2)",
		INT(skill), TEXT(hex.s));
}

void versions_before(struct store *s, int64_t seq, const struct version *upto,
		     int64_t since, int64_t limit, struct versions *out)
{
	if (upto)
		chain_select(s, add_version, out,
			     VERSIONS
			     "AND skill = ? AND version <= ? AND time >= ? "
			     "AND seq < ? ORDER BY version DESC LIMIT ?",
			     INT(upto->skill), INT(upto->number), INT(since),
			     INT(seq), INT(limit));
	else
		chain_select(s, add_version, out,
			     "NOT INDEXED " VERSIONS "AND time >= ? "
			     "AND seq < ? ORDER BY seq DESC LIMIT ?",
			     INT(since), INT(seq), INT(limit));
}

void versions_list(struct store *s, const struct version *upto, int64_t since,
		   int64_t limit, struct versions *out)
{
	versions_before(s, INT64_MAX, upto, since, limit, out);
}

void versions_after(struct store *s, int64_t seq, bool skills, int64_t limit,
		    struct versions *out)
{
	chain_select(s, add_version, out,
		     "NOT INDEXED " VERSIONS "AND seq > ? "
		     "AND (instr(body, '\"kind\":') = 0) = ? "
		     "AND NOT instr(body, '\"kind\":\"memory\"') "
		     "AND NOT instr(body, '\"change\":\"found\"') "
		     "ORDER BY seq DESC LIMIT ?",
		     INT(seq), INT(skills), INT(limit));
}

static void add_latest(struct store *s, int64_t skill, struct versions *out)
{
	struct version v;

	if (version_latest(s, skill, &v))
		PUSH(*out, v);
}

/* These seek from skill to skill, so many versions cost nothing more. */
static int64_t next_skill(struct store *s, int64_t skill)
{
	return sql_int(s,
		       "SELECT min(skill) FROM entry " VERSIONS "AND skill > ?",
		       INT(skill));
}

void versions_latest(struct store *s, struct versions *out)
{
	for (int64_t skill = 0; (skill = next_skill(s, skill));)
		add_latest(s, skill, out);
}

/* SQLite picks a few fields out of a body far sooner than json-c decodes it. */
static bool add_brief(struct store *s, int64_t skill, struct versions *out)
{
	sqlite3_stmt *q =
		sql_query(s,
			  "SELECT seq, version, name, path, json_extract(body, "
			  "'$.tree'), "
			  "json_extract(body, '$.change'), json_extract(body, "
			  "'$.partial'), "
			  "json_extract(body, '$.kind') FROM entry WHERE seq = "
			  "(SELECT seq FROM entry " VERSIONS "AND skill = ? "
			  "ORDER BY version DESC LIMIT 1) AND json_valid(body)",
			  INT(skill));
	struct version v = { .skill = skill };
	bool ok;

	if (!sql_row(s, q))
		return false;
	v.change = change_named(sql_bytes(q, 5));
	ok = digest_from_hex(sql_bytes(q, 4), &v.tree) &&
	     v.change < CHANGE_REMOVED;
	if (ok) {
		v.seq = sql_number(q, 0);
		v.number = sql_number(q, 1);
		v.name = sql_dup(q, 2);
		v.path = sql_dup(q, 3);
		v.partial = sql_number(q, 6);
		v.kind = kind_named((const char *)sqlite3_column_text(q, 7));
		PUSH(*out, v);
	}
	sql_stop(q);
	return ok;
}

void versions_latest_brief(struct store *s, struct versions *out)
{
	for (int64_t skill = 0; (skill = next_skill(s, skill));)
		if (!add_brief(s, skill, out))
			add_latest(s, skill, out);
}

void versions_named(struct store *s, const char *name, struct versions *out)
{
	int64_t skill = 0;

	while ((skill = sql_int(
			s,
			"SELECT min(skill) FROM entry INDEXED BY entry_name "
			"WHERE type = 'version' AND name = ? AND skill > ?",
			TEXT(name), INT(skill))))
		add_latest(s, skill, out);
}

/*
 * Scans the index of names. At a second row for the same name and skill it
 * seeks past the rest, so a skill with many versions costs little.
 */
void versions_names(struct store *s, name_fn *fn, void *context)
{
	struct buf name = { 0 }, from = { 0 };
	int64_t skill = 0;

	for (bool repeated = true; repeated;) {
		sqlite3_stmt *q;

		buf_resize(&from, 0);
		buf_add(&from, buf_span(&name));
		q = sql_query(s,
			      "SELECT name, skill FROM entry INDEXED BY "
			      "entry_name WHERE type = 'version' AND name = ?1 "
			      "AND skill > ?2 UNION ALL "
			      "SELECT name, skill FROM entry INDEXED BY "
			      "entry_name WHERE type = 'version' AND name > ?1",
			      SPAN(buf_span(&from)), INT(skill));
		for (repeated = false; !repeated && sql_row(s, q);) {
			repeated = sql_number(q, 1) == skill &&
				   span_eq(sql_bytes(q, 0), buf_span(&name));
			skill = sql_number(q, 1);
			buf_resize(&name, 0);
			buf_add(&name, sql_bytes(q, 0));
			if (!repeated)
				fn(context, buf_span(&name), skill);
		}
		sql_stop(q);
	}
	buf_release(&name);
	buf_release(&from);
}

void versions_declared(struct store *s, name_fn *fn, void *context)
{
	int64_t skill = 0;
	struct version v;

	while ((skill = sql_int(s,
				"SELECT min(skill) FROM entry INDEXED BY "
				"entry_declared WHERE type = 'version' AND "
				"instr(body, '\"declared\":') AND skill > ?",
				INT(skill)))) {
		if (version_latest(s, skill, &v) && v.declared)
			fn(context, span_of(v.declared), skill);
		version_release(&v);
	}
}

int version_read_files(struct store *s, const struct version *v,
		       struct version_files *state)
{
	struct buf tree = { 0 }, lines = { 0 };
	int rc = -1;

	*state = (struct version_files){ .version = v->number };
	if (blob_get(s, &v->tree, &tree) < 0 ||
	    blob_get(s, &v->lines, &lines) < 0)
		goto out;
	if (tree_decode(&state->tree, buf_span(&tree)) &&
	    linemap_decode(&state->map, buf_span(&lines)) &&
	    state->map.n == state->tree.n)
		rc = 0;
	else
		error_fault("the file list of %s@%lld is damaged", v->name,
			    (long long)v->number);
out:
	if (rc < 0)
		version_files_release(state);
	buf_release(&tree);
	buf_release(&lines);
	return rc;
}

void version_read_main(struct store *s, const struct version *v,
		       struct file_text *out)
{
	struct version_files files;
	const struct tree_file *f;

	*out = (struct file_text){ 0 };
	version_read_files(s, v, &files);
	if ((f = tree_main(&files.tree)))
		file_text_read_main(out, s, f);
	version_files_release(&files);
}

void baseline_put(struct store *s, int64_t skill, const struct digest *recorded,
		  const struct tree *tree)
{
	struct buf bytes = { 0 };

	tree_encode(tree, &bytes);
	sql_run(s, "REPLACE INTO baseline VALUES (?, ?, ?, ?)", INT(skill),
		BLOB(digest_span(recorded)), INT(chain_head(s).seq),
		BLOB(buf_span(&bytes)));
	buf_release(&bytes);
}

int64_t baseline_get(struct store *s, int64_t skill,
		     const struct digest *recorded, struct tree *out)
{
	sqlite3_stmt *q = sql_query(s,
				    "SELECT seq, tree FROM baseline "
				    "WHERE skill = ? AND recorded = ?",
				    INT(skill), BLOB(digest_span(recorded)));
	struct buf bytes = { 0 };
	int64_t seq = 0;

	if (sql_row(s, q)) {
		seq = sql_number(q, 0);
		buf_add(&bytes, sql_bytes(q, 1));
		sql_stop(q);
	} else {
		blob_read(s, recorded, &bytes);
	}
	if (!tree_decode(out, buf_span(&bytes)))
		tree_release(out);
	buf_release(&bytes);
	return seq;
}
