#include "agent/cli/version_log.h"

#include <unistd.h>

#include "agent/cli/cells.h"
#include "scanner/base/path.h"
#include "scanner/shell/shell.h"

/* So many skills, changed alike with no longer pause, share one row. */
#define GROUP_MIN 10
#define CHECKOUT_GROUP_MIN 2
#define GROUP_PAUSE (3 * SECOND)

void version_log_init(struct version_log *l, struct store *s,
		      const struct versions *versions, bool all)
{
	struct tenures tenures = { 0 };

	*l = (struct version_log){ .all = all };
	if (versions->n)
		tenures_get(s, &tenures);
	EACH (v, *versions) {
		struct logged_version item;

		version_summary_init(&item.summary, s, &tenures, v);
		item.limits = limits_of_listing(s, v);
		PUSH(*l, item);
	}
	tenures_release(&tenures);
}

void version_log_release(struct version_log *l)
{
	EACH (item, *l)
		version_summary_release(&item->summary);
	free(l->v);
}

static enum colour colour_of(const struct version_summary *item)
{
	const struct version *v = item->version;

	if (item->replaced)
		return YELLOW;
	if (v->checkout)
		return DIM;
	if (v->change == CHANGE_CREATED && !v->basis.skill)
		return GREEN;
	return v->change == CHANGE_REMOVED ? RED : PLAIN;
}

static void cell_detail(struct grid *g, const struct version_summary *item)
{
	const struct version *v = item->version;
	const struct writer *w = &item->writer;
	const struct commit *c = &item->commit;
	struct buf text = { 0 };

	if (v->change == CHANGE_MODIFIED && v->kind == KIND_SKILL) {
		EACH (file, v->files)
			buf_addf(&text, "%s%s", text.n ? ", " : "", *file);
		if (v->changed > (int64_t)v->files.n)
			buf_addf(&text, " and %lld more",
				 (long long)v->changed - (long long)v->files.n);
		if (item->shared) {
			buf_adds(&text, " in ");
			path_abbreviate(&text, v->path);
		}
	} else {
		buf_adds(&text, v->change == CHANGE_MOVED ? "to " : "");
		path_abbreviate(&text, v->path);
	}
	if (c->repository)
		buf_addf(&text, ", from %s", c->repository);
	else if (item->replaced)
		buf_addf(&text, ", from %s", item->origin);
	if (item->replaced)
		buf_addf(&text, ", in place of %s%s",
			 *item->replaced ? "the one from " : "your own",
			 item->replaced);
	if (w->merged_into)
		buf_addf(&text, ", merged into %s", w->merged_into);
	EACH (name, w->merged_from)
		buf_addf(&text, "%s%s",
			 name == w->merged_from.v ? ", merged from " : " and ",
			 *name);
	if (str_eq(w->action, "archive"))
		buf_adds(&text, ", archived");
	buf_adds(&text, v->partial ? " (partial)" : "");
	grid_buf(g, PLAIN, &text);
}

void format_provenance(struct buf *out, const struct writer *w,
		       const struct commit *c, const struct writer *brought_by)
{
	size_t start = out->n;

	if (w->harness || !(c->id || brought_by->harness))
		format_writer(out, w);
	if (c->id) {
		buf_adds(out, out->n > start ? ", commit " : "commit ");
		commit_format(out, c);
	}
	if (brought_by->harness) {
		buf_adds(out, out->n > start ? ", brought by " : "brought by ");
		format_writer(out, brought_by);
	}
}

/* The session and the process, as in "HARNESS 019a (python3, pid 4312)". */
static void cell_writers(struct grid *g, const struct version_summary *item)
{
	const struct processes *all = &item->version->processes;
	const struct process *p = processes_main(all);
	struct buf text = { 0 };

	/* Nobody wrote a checkout, so no writer is missing. */
	if (!item->version->checkout || item->commit.id ||
	    item->brought_by.harness || p)
		format_provenance(&text, &item->writer, &item->commit,
				  &item->brought_by);
	if (p) {
		buf_addf(&text, " (%s%s%spid %lld",
			 p->fs_action == FS_ACTION_MKDIR ? "folder by " : "",
			 p->name ? p->name : "", p->name ? ", " : "",
			 (long long)p->pid);
		if (p->name && p->uid != geteuid())
			buf_addf(&text, ", uid %lld", (long long)p->uid);
		if (all->n > 1)
			buf_addf(&text, ", and %lld more",
				 (long long)all->n - 1 + all->unlisted);
		buf_addc(&text, ')');
	}
	grid_buf(g, item->writer.harness || item->commit.id ? CYAN : DIM,
		 &text);
}

static void row_version(struct grid *g, const struct version_summary *item)
{
	const struct version *v = item->version;

	grid_cell(g, DIM, "%s", output_time(v->time).s);
	/* The number of a copy's last entry may be another copy's too. */
	if (v->checkout && v->change == CHANGE_REMOVED)
		grid_cell(g, YELLOW, "%s", v->name);
	else
		grid_cell(g, YELLOW, "%s@%lld", v->name, (long long)v->number);
	grid_cell(g, colour_of(item), "%s", version_summary_change(item));
	grid_cell(g, PLAIN, "+%lld -%lld", (long long)v->added,
		  (long long)v->removed);
	cell_writers(g, item);
	cell_detail(g, item);
	grid_end_row(g);
}

static void row_group(struct grid *g, const struct version_summary *first,
		      size_t n)
{
	const struct version *v = first->version;
	const struct writer *w = &first->writer;
	struct buf text = { 0 };

	buf_addf(&text, "%zu %ss %s %s ", n, item_kind_noun(v->kind),
		 version_summary_change(first),
		 v->change == CHANGE_REMOVED ? "from" : "in");
	path_abbreviate(&text, v->root);
	if (first->brought_by.harness && !w->harness) {
		buf_adds(&text, ", brought by ");
		format_writer(&text, &first->brought_by);
	} else if (w->harness || (v->change != CHANGE_FOUND && !v->checkout &&
				  !first->commit.id)) {
		buf_adds(&text, ", ");
		format_writer(&text, w);
	}
	if (first->commit.repository)
		buf_addf(&text, ", from %s", first->commit.repository);
	grid_cell(g, DIM, "%s", output_time(v->time).s);
	grid_buf(g, colour_of(first), &text);
	grid_end_row(g);
}

/* The versions of a group need not be next to each other. */
struct log_group {
	int64_t time;  /* of the version added last */
	int64_t began; /* the earliest write */
	struct map skills;
	size_t n;
};

/* Points of[i] to version i's group, stored at its first version's index. */
static void find_groups(const struct version_log *l, struct log_group *groups,
			struct log_group **of)
{
	struct table open = { 0 };

	for (size_t i = 0; i < l->n; i++) {
		const struct version *v = l->v[i].summary.version;
		const char *session = l->v[i].summary.writer.session;
		const char *repository = l->v[i].summary.commit.repository;
		char *key = xformat("%d %s %s %s %s", v->kind,
				    version_summary_change(&l->v[i].summary),
				    v->root, session ? session : "",
				    repository ? repository : "");
		struct log_group *b = table_get(&open, span_of(key));

		if (!b || llabs(v->time - b->time) > GROUP_PAUSE ||
		    map_get(&b->skills, (uint64_t)v->skill)) {
			b = &groups[i];
			table_put(&open, span_of(key), b);
		}
		*map_at(&b->skills, (uint64_t)v->skill) = 1;
		b->time = v->time;
		b->began = b->n++ ? MIN(b->began, v->written) : v->written;
		/* An uninstaller may remove the links before the skills. */
		if (v->written - l->v[i].summary.links.unlinked <= GROUP_PAUSE)
			b->began =
				MIN(b->began, l->v[i].summary.links.unlinked);
		of[i] = b;
		free(key);
	}
	table_release(&open, NULL);
}

void version_log_print(struct output *out, const struct version_log *l)
{
	struct log_group *groups = xcalloc(l->n, sizeof(*groups));
	struct log_group **of = xcalloc(l->n, sizeof(struct log_group *));
	struct grid g = { 0 };

	if (!l->all)
		find_groups(l, groups, of);
	for (size_t i = 0; i < l->n; i++) {
		const struct version *v = l->v[i].summary.version;

		if (l->links)
			rows_links(&g, v, &l->v[i].summary.links.changes);
		if (!of[i] ||
		    of[i]->n < (v->checkout ? CHECKOUT_GROUP_MIN : GROUP_MIN))
			row_version(&g, &l->v[i].summary);
		else if (of[i] == &groups[i])
			row_group(&g, &l->v[i].summary, of[i]->n);
		EACH_LIMIT (limit, l->v[i].limits) {
			grid_cell(&g, DIM, "%s", "");
			grid_cell(&g, YELLOW, "LIMIT %s@%lld: %s", v->name,
				  (long long)v->number, limit_message(limit));
			grid_end_row(&g);
		}
		if (groups[i].n >= GROUP_MIN && !v->operation && !v->checkout &&
		    v->change == CHANGE_REMOVED) {
			struct span root = span_of(v->root);
			struct buf text = { 0 };

			buf_addf(&text,
				 "to bring them back: skilltrail restore --at "
				 "%s ",
				 clock_iso(groups[i].began - 1).s);
			shell_quote(&text,
				    span_take(root, span_find(root, "/*")));
			grid_cell(&g, DIM, "%s", "");
			grid_buf(&g, PLAIN, &text);
			grid_end_row(&g);
		}
		map_release(&groups[i].skills);
	}
	grid_print(&g, out);
	free(groups);
	free(of);
}

void version_log_encode(json_object *o, const struct version_log *l)
{
	json_object *list = json_set_array(o, "versions");

	EACH (item, *l) {
		o = json_add_object(list);
		version_summary_encode(o, &item->summary);
		limits_describe(o, item->summary.version, item->limits);
	}
}
