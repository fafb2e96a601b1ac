#include "agent/cli/command.h"
#include "agent/cli/operands.h"
#include "agent/cli/sessions.h"
#include "agent/store/copy.h"
#include "agent/store/label.h"
#include "agent/store/pack.h"
#include "agent/store/select.h"
#include "scanner/base/path.h"

/* All of one session's uses of one version. */
struct use_row {
	const struct use *use; /* the surest */
	int64_t first, last;
};

/* A skill in service that no session loaded. */
struct idle {
	const struct version *latest;
	int64_t last_used; /* before the time that was asked about, or 0 */
};

struct answer {
	struct store *store;
	int64_t since; /* or 0 */
	bool only_unused;
	VEC(struct use_row) rows; /* newest first */
	VEC(struct idle) unused;
	struct session_history history;
};

/* What the operand selects. All zeros selects everything. */
struct selection {
	int64_t item;
	int64_t number;	  /* of one version, or 0 */
	const char *name; /* of a skill that has never been on record */
};

static bool is_selected(const struct selection *s, const struct use *use)
{
	char *name;
	bool same;

	if (s->name) {
		name = use_name(use);
		same = str_eq(name, s->name);
		free(name);
		return same;
	}
	if (!s->item)
		return true;
	return use->copy && use->copy->item == s->item &&
	       (!s->number ||
		(use->version && use->version->number == s->number));
}

static int select_item(struct selection *out, struct store *s,
		       const struct uses *u, const char *text)
{
	char *cwd = path_from_cwd(".");
	struct version v;
	bool numbered;
	int rc = select_version(s, cwd, text, &v, &numbered);

	if (rc == 0)
		*out = (struct selection){ copy_item(s, v.skill),
					   numbered ? v.number : 0, NULL };
	if (rc == SELECT_UNKNOWN) {
		out->name = text;
		EACH (use, u->list)
			if (is_selected(out, use))
				rc = 0;
	}
	if (rc < 0)
		select_raise(s, cwd, text);
	version_release(&v);
	free(cwd);
	return rc < 0 ? -1 : 0;
}

static int newest_first(const void *pa, const void *pb)
{
	const struct use_row *a = pa, *b = pb;

	return a->first != b->first ? COMPARE(b->first, a->first)
				    : COMPARE(b->use, a->use);
}

static void add_use(struct answer *a, struct map *rows, const struct use *use)
{
	char *key =
		xformat("%s\n%s\n%lld\n%lld\n%s", use->load->harness,
			use->load->session,
			(long long)(use->copy ? use->copy->item : 0),
			(long long)(use->version ? use->version->number : 0),
			use->copy ? "" : use->load->subject);
	uint64_t *count = map_at(rows, hash_bytes(span_of(key)));
	struct use_row *row;

	if (!*count || !a->rows.v) {
		PUSH(a->rows, (struct use_row){ use, use->time, use->time });
		*count = a->rows.n;
	}
	row = &a->rows.v[*count - 1];
	row->last = use->time;
	if (use->basis < row->use->basis)
		row->use = use;
	free(key);
}

static void find_rows(struct answer *a, const struct uses *u,
		      const struct selection *s)
{
	struct map rows = { 0 };

	EACH (use, u->list)
		if (!use->inherited && use->time >= a->since &&
		    is_selected(s, use))
			add_use(a, &rows, use);
	SORT(a->rows, newest_first);
	map_release(&rows);
}

static int by_name(const void *pa, const void *pb)
{
	const struct version *a = ((const struct idle *)pa)->latest;
	const struct version *b = ((const struct idle *)pb)->latest;
	int names = strcmp(a->name, b->name);

	return names ? names : strcmp(a->path, b->path);
}

/*
 * Notes when each item was last used. A skill that was never on record may have
 * been an earlier copy of any that has its name, as a plugin's old folder is.
 */
static void find_last_uses(const struct uses *u, struct map *last)
{
	EACH (use, u->list) {
		char *name = use->copy ? NULL : use_name(use);
		const struct timeline_list *named =
			name ? timelines_named(&u->timelines, name) : NULL;

		if (use->copy)
			*map_at(last, (uint64_t)use->copy->item) =
				(uint64_t)use->time;
		for (size_t i = 0; named && i < named->n; i++)
			if (use->load->way == LOAD_SKILL)
				*map_at(last, (uint64_t)named->v[i]->item) =
					(uint64_t)use->time;
		free(name);
	}
}

/* Is the copy in a linked worktree, or in a plugin's old version folder? */
static bool is_side_copy(const struct tenures *tenures, const struct version *v)
{
	const struct pack *p = pack_of(tenures, v->skill, v->number);

	return v->git_dir ||
	       (p && p->folder && !path_below(v->path, p->folder));
}

/* An item is listed once, by its main copy if it has one. */
static void add_idle(struct answer *a, const struct tenures *tenures,
		     struct map *listed, int64_t item, struct idle idle)
{
	uint64_t *count = map_at(listed, (uint64_t)item);

	if (!*count || !a->unused.v) {
		PUSH(a->unused, idle);
		*count = a->unused.n;
	} else if (is_side_copy(tenures, a->unused.v[*count - 1].latest)) {
		a->unused.v[*count - 1] = idle;
	}
}

static void find_unused(struct answer *a, struct store *store,
			const struct uses *u, const struct selection *s)
{
	struct map listed = { 0 }, last = { 0 };
	struct tenures tenures;

	tenures_get(store, &tenures);
	find_last_uses(u, &last);
	EACH (each, u->timelines.all) {
		const struct timeline *copy = *each;
		struct idle idle = { &copy->versions.v[copy->versions.n - 1],
				     (int64_t)map_get(&last,
						      (uint64_t)copy->item) };

		if (idle.latest->kind == KIND_SKILL &&
		    idle.latest->change != CHANGE_REMOVED && !s->name &&
		    (!s->item || s->item == copy->item) &&
		    (!idle.last_used || idle.last_used < a->since))
			add_idle(a, &tenures, &listed, copy->item, idle);
	}
	SORT(a->unused, by_name);
	tenures_release(&tenures);
	map_release(&listed);
	map_release(&last);
}

static void print_row(struct grid *g, struct store *s,
		      const struct use_row *row)
{
	const struct use *use = row->use;
	char *name = use_name(use), *path = use_path(use);
	struct buf label = { 0 };

	cells_session(g, row->first, use->load->harness, use->load->session,
		      use->project);
	if (use->version)
		label_version(&label, s, use->version);
	else
		label_name(&label, s, name, path);
	grid_buf(g, BOLD, &label);
	grid_cell(g, DIM, "%s%s", load_way_name(use->load->way),
		  !use->copy			 ? ", never on record"
		  : use->basis == BASIS_UNKNOWN	 ? ", version unknown"
		  : use->basis == BASIS_INFERRED ? ", version inferred"
						 : "");
	grid_end_row(g);
	free(name);
	free(path);
}

static void print_idle(struct grid *g, const struct idle *idle)
{
	struct buf path = { 0 };

	grid_cell(g, BOLD, "%s", idle->latest->name);
	path_abbreviate(&path, idle->latest->path);
	grid_buf(g, PLAIN, &path);
	if (idle->last_used)
		grid_cell(g, DIM, "last loaded %s",
			  output_age(idle->last_used).s);
	grid_end_row(g);
}

static void print(struct output *out, const struct answer *a)
{
	struct grid g = { 0 };

	EACH (row, a->rows)
		print_row(&g, a->store, row);
	EACH (idle, a->unused)
		print_idle(&g, idle);
	grid_print(&g, out);
	if (a->only_unused && !a->unused.n)
		output_line(out, PLAIN, "No skill in service is unused.");
	else if (!a->only_unused && !a->rows.n)
		output_line(out, PLAIN, "No load is on record%s.",
			    a->since ? " since then" : "");
	if (a->only_unused || !a->rows.n || a->history.missing.n)
		print_session_history(out, &a->history);
}

static void encode_row(json_object *o, const struct use_row *row)
{
	const struct use *use = row->use;
	char *name = use_name(use), *path = use_path(use);

	json_set_str(o, "skill", name);
	json_set_str(
		o, "kind",
		item_kind_name(use->copy ? use_item(use)->kind : KIND_SKILL));
	json_set_str(o, "path", path);
	if (use->version)
		json_set_int(o, "version", use->version->number);
	else
		json_set(o, "version", NULL);
	json_set_str(o, "basis", use_basis_name(use->basis));
	json_set_str(o, "harness", use->load->harness);
	json_set_str(o, "session", use->load->session);
	json_set_str(o, "project", use->project);
	json_set_time(o, "time", row->first);
	json_set_time(o, "last", row->last);
	json_set_str(o, "how", load_way_name(use->load->way));
	free(name);
	free(path);
}

static void encode(json_object *o, const struct answer *a)
{
	json_object *array = json_set_array(o, "uses");

	EACH (row, a->rows)
		encode_row(json_add_object(array), row);
	array = a->only_unused ? json_set_array(o, "unused") : NULL;
	EACH (idle, a->unused) {
		json_object *one = json_add_object(array);

		version_describe_name(one, idle->latest);
		json_set_time(one, "last", idle->last_used);
	}
	session_history_encode(json_set_object(o, "history"), &a->history);
}

static enum status run(struct invocation *in)
{
	struct answer a = { .store = in->store,
			    .only_unused = flag(in, "unused") };
	const char *age = flag(in, "since");
	struct selection selection = { 0 };
	struct uses u;
	int rc;

	if (age && operand_time("--since", age, &a.since) < 0)
		return STATUS_FAILED;
	rc = uses_find(&u, in->store, &in->settings);
	if (rc == 0 && in->count)
		rc = select_item(&selection, in->store, &u, in->operands[0]);
	if (rc == 0 && a.only_unused && selection.number)
		rc = error_invalid("--unused is about skills, not versions");
	if (rc == 0) {
		if (a.only_unused)
			find_unused(&a, in->store, &u, &selection);
		else
			find_rows(&a, &u, &selection);
		session_history_get(&a.history, &u);
		OUTPUT_RESULT(in, &a, print, encode);
	}
	session_history_release(&a.history);
	free(a.rows.v);
	free(a.unused.v);
	uses_release(&u);
	return rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

const struct command uses_command = {
	.name = "uses",
	.operands = "[SKILL[@N]]",
	.summary =
		"list the sessions that loaded a skill, or the unused skills",
	.max = 1,
	.run = run,
	.flags = { { "since", "WHEN", "only from then on: 2h, 30d, 2026-03-01",
		     0 },
		   { "unused", NULL, "list the skills that no session loaded",
		     0 } },
	.reports = true,
	.queries = true,
};
